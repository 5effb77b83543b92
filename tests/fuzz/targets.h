/* Each parser through its library entry, for the fuzzer and for the replay of its cases. */
#ifndef TESTS_TARGETS_H
#define TESTS_TARGETS_H

#include "../support/check.h"
#include "cli/archive/archive.h"
#include "cli/archive/members.h"
#include "cli/input_file.h"
#include "ev/line.h"
#include "ev/reader.h"
#include "ev/writer.h"
#include "filter/cut/cut.h"
#include "filter/merge/merge.h"
#include "format/format.h"
#include "format/pftrace/pftrace.h"
#include "format/xspace/xspace.h"
#include "index_target.h"
#include "report/stat/stat.h"
#include "timeline/nester.h"

/* Small, so that sorting spills. */
#define FUZZ_BUDGET (32 * KIB)

/* A sink that holds every event to what ev(5) demands of a line. */
struct judge {
	struct ev_sink sink;
	struct output out;
	struct ev_sink *writer;
	struct buf respelled, scratch;
};

static inline void
judge_event(struct ev_sink *sink, const struct ev *ev)
{
	struct judge *judge = (struct judge *)sink;
	struct ev read;

	judge->out.buf.len = 0;
	ev_put(judge->writer, ev);
	if (!judge->out.buf.len)
		return;

	struct str line = {judge->out.buf.data, judge->out.buf.len - 1};
	CHECK(!ev_respell_line(line, &judge->respelled, &judge->scratch, &(bool){true}));
	CHECK(str_equal(buf_str(&judge->respelled), line));
	CHECK(!ev_parse_line(text_in(&judge->respelled), &read));
	CHECK(read.time == ev->time && read.duration == ev->duration);
	CHECK(text_equal(read.process, ev->process) && text_equal(read.track, ev->track));
	CHECK(text_equal(read.name, ev->name) && text_equal(read.fields, ev->fields));
}

static inline void
leave_open(struct ev_sink *sink)
{
	(void)sink;
}

static inline void
decode_again(struct input *in, struct ev_sink *sink)
{
	if (!sink)
		return;
	input_seek(in, 0);
	ev_decode(in, NULL, sink);
	sink->end(sink);
}

static inline void
cut_ev(struct input *in, struct ev_sink *sink)
{
	static struct cut_options options;
	uint64_t dice = input_size(in) / 8;

	options = (struct cut_options){.begin = {dice & 1 ? CUT_FROM_START : CUT_ABSOLUTE, 1500000},
	    .window_number = 1,
	    .most_events = dice & 4 ? 12 : 0,
	    .no_args = dice & 8,
	    .to_zero = true};
	CHECK(!(dice & 2) || !selector_keep("*e*", &options.slice));
	CHECK(!selector_drop(dice & 16 ? "track=*9" : "cat=w*", &options.selector));
	cut_decode(in, &options, sink);
}

static inline void
merge_ev(struct input *in, struct ev_sink *sink)
{
	struct diag *diag = in->diag;
	struct merge_options options = {
	    (enum merge_alignment)(input_size(in) / 8 % 4), TEXT("step")};
	struct merger *merger = merger_open(&options, sink, diag);
	static struct diag part;

	CHECK(merger);
	in->diag = &part;
	decode_again(in, merger_add(merger, TEXT("a"), 0, &part));
	decode_again(in, merger_add(merger, TEXT("b"), -EV_SECOND, &part));
	in->diag = diag;
	merger_end(merger);
}

/* One of the formats that can be written, by chance. */
static inline ev_encoder *
choose_encoder(uint64_t dice)
{
	for (const struct format *format = formats;;
	     format = format[1].name ? format + 1 : formats) {
		if (format->encode && !dice--)
			return format->encode;
	}
}

/* ev text goes on into one of the programs that read it, chosen by its size. */
static inline void
consume_ev(struct input *in, struct ev_sink *sink)
{
	uint64_t dice = input_size(in) / 8;
	struct stat_options stat = {.argument = dice & 4 ? TEXT("count") : TEXT(""),
	    .sheet = {.form = (enum sheet_form)(dice / 8 % 3), .width = dice & 16 ? 40 : 0}};
	struct ev_sink *(*const reports[])(const struct stat_options *, struct output *) = {
	    stat_groups_open, stat_groups_open, stat_busy_open, stat_overview_open};
	struct output out = output_new(NULL, CODEC_NONE, in->diag);
	uint64_t program = input_size(in) % 8;

	if (program == 0)
		decode_again(in, lanes_open(NULL, sink, in->diag));
	else if (program == 1)
		decode_again(in, reports[dice % 4](&stat, &out));
	else if (program == 2)
		cut_ev(in, sink);
	else if (program == 3)
		merge_ev(in, sink);
	else
		decode_again(in, choose_encoder((4 * dice + program) % 64)(&out, NULL));
	output_close(&out);
}

/* An archive is opened by its path, and each of its files is read to its end. */
static inline void
read_archive(struct input *in)
{
	FILE *file = tmpfile();
	struct buf paths = buf_new(in->diag);
	char path[32];

	CHECK(file && snprintf(path, sizeof path, "/dev/fd/%d", fileno(file)) > 0);
	for (; input_need(in, 1); in->at = in->end)
		CHECK(fwrite(in->at, input_left(in), 1, file) == 1);
	if (fflush(file) == 0 && archive_open(path, in->diag))
		members_list(path, &paths);
	BUF_EACH (const char *const, member, &paths) {
		struct input inner;

		if (input_file_open(&inner, *member, in->diag))
			CHECK(!input_skip(&inner, UINT64_MAX));
		input_close(&inner);
	}
	buf_free(&paths);
	members_free();
	CHECK(fclose(file) == 0);
}

/*
 * A target is "any", "index", "archive", or the name of a format that can be read. Some are tried
 * with options.
 */
static inline void
decode_target(const char *name, struct input *in, struct ev_sink *sink)
{
	const struct format *format = format_named(name);
	uint64_t dice = input_size(in);

	CHECK(format ? format->decode != NULL : strstr("any index archive", name) != NULL);
	if (strcmp(name, "index") == 0)
		run_index_target(in, sink);
	else if (strcmp(name, "archive") == 0)
		read_archive(in);
	else if (!format)
		any_decode(in, NULL, sink);
	else if (format->decode == ev_decode)
		consume_ev(in, sink);
	else if (format->decode == xspace_decode)
		xspace_decode(in,
		    &(struct reader_options){
			.as_xla = dice & 1, .keeps_all = dice & 2, .flows = dice & 4},
		    sink);
	else
		format->decode(in, NULL, sink);
}

static inline enum status
run_target(const char *name, struct str bytes)
{
	static struct diag diag;
	struct judge judge = {
	    .sink = {judge_event, leave_open}, .respelled.diag = &diag, .scratch.diag = &diag};
	struct input in;

	process_host.budget->size = FUZZ_BUDGET;
	diag = (struct diag){.program = "fuzz", .host = &process_host, .mute = true};
	judge.out = output_new(NULL, CODEC_NONE, &diag);
	judge.writer = ev_writer_open(&judge.out, NULL);
	CHECK(judge.writer);
	input_of_bytes(&in, bytes, &diag);
	decode_target(name, &in, &judge.sink);
	input_close(&in);
	judge.writer->end(judge.writer);
	output_close(&judge.out);
	buf_free(&judge.respelled);
	buf_free(&judge.scratch);
	return diag.status;
}

#endif
