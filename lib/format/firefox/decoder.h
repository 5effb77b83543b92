/* What the second pass over a profile has in hand. */
#ifndef FORMAT_FIREFOX_DECODER_H
#define FORMAT_FIREFOX_DECODER_H

#include "format/firefox/stacks.h"

struct decoder {
	struct diag *diag;
	struct ev_sink *sink;
	struct json_walk walk;
	struct outline outline;
	struct meta meta;
	struct libraries libraries;
	struct stacks stacks;
	struct rows rows;
	struct buf fields;
	struct buf branches; /* by stack, for adding up samples */
	uint64_t with_arguments, async_slices; /* markers so far */

	/* Of the thread or the counter in hand. */
	struct text process, track;
	int64_t start; /* of its process */
	struct buf process_id, track_id;
};

/* Whether the samples' CPU times are worth anything. Some programs write only zeros. */
bool gecko_samples_have_cpu_time(struct decoder *decoder);

/* Gives the fact that names the values of samples. */
void gecko_samples_put_facts(struct decoder *decoder);

/* `type` is that of a table of allocations, or else empty. */
void gecko_samples_put(struct decoder *decoder, const struct table_place *table, struct text type);

void gecko_markers_put(struct decoder *decoder, const struct table_place *table);

/* Of a number from the file, in nanoseconds after the start of its process. */
static inline ev_time
decoder_time(const struct decoder *decoder, int64_t time)
{
	return ((ev_time)time + decoder->start) * EV_NS;
}

/* The time of a sample or of a counter's value. *last starts at 0. False if the row has none. */
static inline bool
take_time(const struct rows *rows, size_t row, int64_t *last)
{
	int64_t time = rows->cells[SAMPLE_TIME][row], delta = rows->cells[SAMPLE_TIME_DELTA][row];

	if (time == NO_CELL && (delta == NO_CELL || __builtin_add_overflow(*last, delta, &time)))
		return false;
	*last = time;
	return true;
}

#endif
