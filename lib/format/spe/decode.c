#include "format/spe/spe.h"

#include <stdlib.h>

#include "format/spe/stream.h"

/* How far into a raw buffer its first whole record may start. */
#define FIRST_RECORD_WITHIN 256

/* A buffer that starts inside a record has no telling first byte, but a full record follows. */
static bool
decodes_as_spe(struct input *in)
{
	const uint32_t usual =
	    1U << SPE_PC | 1U << SPE_OPERATION | 1U << SPE_EVENTS | 1U << SPE_TOTAL;
	size_t size = input_need(in, SPE_RECORD_LIMIT) ? SPE_RECORD_LIMIT : input_left(in);
	struct spe_layout layout;

	for (size_t at = 0; at < MIN(size, (size_t)FIRST_RECORD_WITHIN); at++) {
		struct str bytes = {in->at + at, size - at};

		if (spe_starts_with_pc(bytes) && spe_parse(bytes, &layout) != SPE_INVALID &&
		    (layout.present & usual) == usual && !layout.unknown_packets)
			return true;
	}
	return false;
}

static void
read_raw(struct input *in, struct spe_context *context)
{
	struct spe_stream stream;

	context->is_raw = true;
	context->clock = (struct spe_clock){.is_known = true, .mult = 1, .mask = UINT64_MAX};
	spe_put_clock(context->samples, TEXT("ticks"));
	spe_stream_init(&stream, context, NO_ID, NO_ID);
	for (; input_need(in, 1); in->at = in->end) {
		input_nowhere(in);
		spe_stream_decode(&stream, input_window(in), 0, false);
	}
	input_at_byte(in, input_offset(in) - stream.rest.len);
	if (stream.rest.len)
		diag_damage(
		    in->diag, "spe.cut_records", "the last record has no end; marked it lost");
	if (!in->diag->stopped)
		spe_stream_finish(&stream);
	spe_stream_free(&stream);
}

/* Records begin with the PC packet, whose last byte holds flags and four zero bits. */
enum evidence
spe_probe(struct input *in)
{
	size_t start = 0;

	while (probe_byte(in, start) == 0)
		start++;
	if (decodes_as_spe(in))
		return EVIDENCE_STRONG;
	return probe_byte(in, start) == 0xb0 && (probe_byte(in, start + 8) & 0x0f) == 0
	    ? EVIDENCE_FAIR
	    : EVIDENCE_NONE;
}

void
spe_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	struct {
		struct tasks tasks;
		struct maps maps;
	} *empty = allocate(in->diag, sizeof *empty);
	struct spe_context context;

	(void)options;
	if (!empty)
		return;
	tasks_init(&empty->tasks, sink, in->diag);
	maps_init(&empty->maps, in->diag);
	if (spe_context_open(
		&context, (struct spe_system){&empty->tasks, &empty->maps}, in->diag)) {
		read_raw(in, &context);
		spe_context_close(&context);
	}
	tasks_free(&empty->tasks);
	maps_free(&empty->maps);
	free(empty);
}
