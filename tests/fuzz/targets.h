/* Each parser through its library entry, for the fuzzer and for the replay of its cases. */
#ifndef TESTS_TARGETS_H
#define TESTS_TARGETS_H

#include "../support/check.h"
#include "format/any.h"
#include "format/chrome/chrome.h"
#include "format/cpuprofile/cpuprofile.h"
#include "filter/cut/cut.h"
#include "ev/line.h"
#include "ev/reader.h"
#include "ev/writer.h"
#include "format/fold/fold.h"
#include "format/fxt/fxt.h"
#include "filter/merge/merge.h"
#include "order/nester.h"
#include "order/order.h"
#include "format/pftrace/pftrace.h"
#include "format/spall/spall.h"
#include "format/spe/spe.h"
#include "report/stat/stat.h"
#include "format/xspace/xspace.h"

/* Small, so that sorting spills. */
#define FUZZ_BUDGET (16 * KIB)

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
	CHECK(!ev_respell_line(line, &judge->respelled, &judge->scratch));
	CHECK(str_equal(buf_str(&judge->respelled), line));
	CHECK(!ev_parse_line(text_in(&judge->respelled), &read));
	CHECK(text_equal(read.process, ev->process) && text_equal(read.track, ev->track));
	CHECK(text_equal(read.name, ev->name) && text_equal(read.fields, ev->fields));
}

static inline void
leave_open(struct ev_sink *sink)
{
	(void)sink;
}

static inline void
decode_xspace(struct input *in, struct ev_sink *sink)
{
	uint64_t dice = input_size(in);

	xspace_decode(in, &(struct xspace_options){dice & 1, dice & 2, dice & 4}, sink);
}

static inline void
decode_cpuprofile(struct input *in, struct ev_sink *sink)
{
	cpuprofile_decode(in, &(struct cpuprofile_options){0}, sink);
}

static inline void
decode_pftrace(struct input *in, struct ev_sink *sink)
{
	pftrace_decode(in, &(struct pftrace_options){.budget = FUZZ_BUDGET}, sink);
}

static inline void
decode_spe(struct input *in, struct ev_sink *sink)
{
	spe_decode(in, &(struct spe_options){0}, sink);
}

static inline void
decode_again(struct input *in, ev_decoder *decode, struct ev_sink *sink)
{
	if (!sink)
		return;
	input_seek(in, 0);
	decode(in, sink);
	sink->end(sink);
}

static inline void
cut_ev(struct input *in, struct ev_sink *sink)
{
	static struct cut_options options;
	uint64_t dice = input_size(in) / 8;

	options = (struct cut_options){.begin = {dice & 1 ? CUT_FROM_START : CUT_ABSOLUTE, 1500000},
	    .window_name = dice & 2 ? "*e*" : NULL,
	    .window_number = 1,
	    .most_events = dice & 4 ? 12 : 0,
	    .no_args = dice & 8,
	    .to_zero = true,
	    .budget = FUZZ_BUDGET};
	CHECK(selectors_add(&options.selectors, dice & 16 ? "track=*9" : "cat=w*", false));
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
	decode_again(in, ev_decode, merger_add(merger, TEXT("a"), 0, &part));
	decode_again(in, ev_decode, merger_add(merger, TEXT("b"), -EV_SECOND, &part));
	in->diag = diag;
	merger_end(merger);
}

/* ev text goes on into one of the programs that read it, chosen by its size. */
static inline void
consume_ev(struct input *in, struct ev_sink *sink)
{
	uint64_t dice = input_size(in) / 8;
	struct fold_options fold = {FUZZ_BUDGET, 3, dice & 1, dice & 2, dice & 4};
	struct stat_options stat = {.budget = FUZZ_BUDGET,
	    .argument = dice & 4 ? TEXT("count") : TEXT(""),
	    .aligned = dice & 8};
	struct ev_sink *(*const reports[])(const struct stat_options *, struct output *) = {
	    stat_groups_open, stat_groups_open, stat_busy_open, stat_overview_open};
	struct diag *diag = in->diag;
	struct output out;

	output_attach(&out, -1, diag);

	uint64_t program = input_size(in) % 8;
	if (program == 0)
		decode_again(in, ev_decode, lanes_open(FUZZ_BUDGET, sink, diag));
	else if (program == 1)
		decode_again(in, ev_decode, chrome_encoder_open(&out));
	else if (program == 2)
		decode_again(in, ev_decode,
		    spall_encoder_open(&out, dice & 1 ? SPALL_V1 : SPALL_V3, FUZZ_BUDGET));
	else if (program == 3)
		decode_again(in, ev_decode, pftrace_encoder_open(&out, FUZZ_BUDGET));
	else if (program == 4)
		decode_again(in, ev_decode, fold_open(&fold, &out));
	else if (program == 5)
		decode_again(in, ev_decode, reports[dice % 4](&stat, &out));
	else
		(program == 6 ? cut_ev : merge_ev)(in, sink);
	output_close(&out);
}

static inline ev_decoder *
find_target(const char *name)
{
	static const struct {
		const char *name;
		ev_decoder *decode;
	} targets[] = {{"any", any_decode}, {"cpuprofile", decode_cpuprofile}, {"ev", consume_ev},
	    {"fxt", fxt_decode}, {"json", chrome_decode}, {"pftrace", decode_pftrace},
	    {"spall", spall_decode}, {"spe", decode_spe}, {"xspace", decode_xspace}};

	for (size_t i = 0; name && i < COUNT_OF(targets); i++) {
		if (strcmp(name, targets[i].name) == 0)
			return targets[i].decode;
	}
	return NULL;
}

static inline enum status
run_target(ev_decoder *decode, struct str bytes)
{
	static struct diag diag;
	struct judge judge = {
	    .sink = {judge_event, leave_open}, .respelled.diag = &diag, .scratch.diag = &diag};

	diag = (struct diag){.program = "fuzz", .fd = -1};
	output_attach(&judge.out, -1, &diag);
	judge.writer = ev_writer_open(&judge.out);
	CHECK(judge.writer);
	decode_bytes(decode, bytes, &judge.sink, &diag);
	judge.writer->end(judge.writer);
	output_close(&judge.out);
	buf_free(&judge.respelled);
	buf_free(&judge.scratch);
	return diag.status;
}

#endif
