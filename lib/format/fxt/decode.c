#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "format/fxt/decoder.h"
#include "format/fxt/fxt.h"

#define LARGE_RECORD 15

/* More than the names and arguments of a large record can fill. The rest is payload. */
#define MOST_HELD MIB

static fxt_reader *const readers[LARGE_RECORD] = {fxt_read_metadata, fxt_read_initialization,
    fxt_read_string, fxt_read_thread, fxt_read_event, fxt_read_blob, fxt_read_userspace_object,
    fxt_read_kernel_object, fxt_read_scheduling, fxt_read_log, fxt_read_profiler};

void
fxt_skip_unknown(struct fxt_decoder *decoder, const char *what, uint64_t number)
{
	diag_warn(decoder->diag, "fxt.unknown_records", "%s %" PRIu64 " is unknown; skipped it",
	    what, number);
}

static bool
report_cut(struct input *in, uint64_t start, uint64_t size)
{
	input_at_byte(in, start);
	diag_damage(in->diag, "fxt.cut_records",
	    "a record needs %" PRIu64 " bytes and %" PRIu64 " remain; kept all before it", size,
	    input_offset(in) + input_left(in) - start);
	return false;
}

/* False when nothing more can be read. */
static bool
read_record(struct fxt_decoder *decoder, struct input *in)
{
	uint64_t start = input_offset(in);

	if (!input_need(in, FXT_WORD))
		return input_left(in) && report_cut(in, start, FXT_WORD);

	struct fxt_record record = {.header = load_u64(in->at)};
	uint64_t type = fxt_bits(&record, 0, 3);
	uint64_t size = FXT_WORD * (uint64_t)fxt_bits(&record, 4, type == LARGE_RECORD ? 35 : 15);
	size_t held = (size_t)MIN(size, MOST_HELD);
	if (!input_need(in, held))
		return report_cut(in, start, size);
	input_at_byte(in, start);
	if (!size) {
		diag_damage(in->diag, "fxt.cut_records",
		    "a record has a size of 0, so nothing after it can be read");
		return false;
	}

	record.body = (struct str){in->at + FXT_WORD, held - FXT_WORD};
	decoder->fields.len = 0;
	if (type == LARGE_RECORD)
		fxt_read_large(decoder, &record, size - held);
	else if (readers[type])
		readers[type](decoder, &record);
	else
		fxt_skip_unknown(decoder, "record type", type);
	in->at += held;
	return size == held || input_skip(in, size - held) || report_cut(in, start, size);
}

enum evidence
fxt_probe(struct input *in)
{
	return probe_magic(in, STR("\x10\x00\x04\x46\x78\x54\x16\x00"));
}

void
fxt_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct diag *diag = in->diag;
	struct fxt_decoder *decoder = allocate(diag, sizeof *decoder);

	(void)options;
	if (!decoder)
		return;

	struct buf *bufs[] = {
	    &decoder->fields, &decoder->name, &decoder->category, &decoder->key, &decoder->value};
	for (size_t i = 0; i < COUNT_OF(bufs); i++)
		*bufs[i] = buf_new(diag);
	decoder->in = in;
	decoder->diag = diag;
	decoder->sink = sink;
	tasks_init(&decoder->tasks, sink, diag);
	decoder->flows = fxt_flows_new(diag);

	if (fxt_providers_init(&decoder->providers, diag)) {
		while (!diag->stopped && read_record(decoder, in))
			fxt_read_bare_calls(decoder);
	}

	input_nowhere(in);
	fxt_finish_flows(decoder);
	fxt_play_scheduling(decoder);
	sorter_close(decoder->changes);
	tasks_free(&decoder->tasks);
	pftrace_feed_finish(decoder->perfetto, sink);
	fxt_providers_free(&decoder->providers);
	for (size_t i = 0; i < COUNT_OF(bufs); i++)
		buf_free(bufs[i]);
	free(decoder);
}
