/* The packets of one CPU or one thread: joined across buffers, cut into records, and timed. */
#ifndef FORMAT_SPE_STREAM_H
#define FORMAT_SPE_STREAM_H

#include "base/vector.h"
#include "format/spe/samples.h"
#include "format/spe/timeline.h"

/* From the counter's ticks to perf's nanoseconds. */
struct spe_clock {
	bool is_known;
	uint64_t shift, mult, zero, cycles, mask;
};

static inline uint64_t
spe_nanoseconds(const struct spe_clock *clock, uint64_t ticks)
{
	ticks = clock->cycles + ((ticks - clock->cycles) & clock->mask);
	return clock->zero + (uint64_t)((uint128)ticks * clock->mult >> (clock->shift & 63));
}

/* What all the streams of an input share. */
struct spe_context {
	struct spe_samples *samples;
	struct diag *diag;
	enum vector_path path;
	struct spe_clock clock;
	bool is_raw;
	struct buf work; /* for bytes that follow an unfinished record */
	struct spe_layouts layouts; /* of samples */
};

/* False with the run failed, and nothing to close. */
MUST_USE bool spe_context_open(
    struct spe_context *context, struct spe_system system, struct diag *diag);
void spe_context_close(struct spe_context *context);

/* Whether a record starts at the next byte. */
enum spe_sync {
	SPE_IN_SYNC, /* it does */
	SPE_AFTER_LOSS, /* it usually does */
	SPE_SEARCHING, /* the last bytes were no record */
};

struct spe_stream {
	struct spe_context *context;
	uint32_t cpu, tid; /* that the whole stream belongs to, or NO_ID */
	const struct text *source_names;
	struct spe_timeline timeline;
	uint64_t time; /* of its latest record */
	uint64_t arrival; /* the latest time in the input when its newest bytes came */
	bool is_waiting; /* for the thread or mapping of its next record */

	struct buf rest; /* bytes not decoded yet */
	uint64_t end; /* the offset after them */
	uint64_t zeros; /* that came after them, and may be only perf's padding */
	enum spe_sync sync;
	uint64_t skipped; /* bytes, in this search */
	uint64_t unknown_packets, untimed, threadless; /* not yet counted in the diag */
};

void spe_stream_init(
    struct spe_stream *stream, struct spe_context *context, uint32_t cpu, uint32_t tid);
void spe_stream_free(struct spe_stream *stream);

/* Says where the next bytes belong. Unless that is where the last ones ended, some were lost. */
void spe_stream_seek(struct spe_stream *stream, uint64_t offset);

/* perf pads a buffer to whole words. */
#define SPE_MOST_PADDING 7

/*
 * Decodes the next bytes, which need slack. The last `padding` at most may not be the stream's.
 * With `may_wait`, it can stop early and set is_waiting; it goes on at the next call.
 */
void spe_stream_decode(struct spe_stream *stream, struct str bytes, size_t padding, bool may_wait);

/* Shows the older half of the interruptions now, and forgets half of the timeline. */
void spe_stream_halve_timeline(struct spe_stream *stream);

/* Marks a place on the stream's track. */
void spe_stream_put_loss(struct spe_stream *stream, const struct spe_loss *loss, uint64_t time);

/* Returns false if the stream stops short: inside a record, or before bytes that were announced. */
bool spe_stream_finish(struct spe_stream *stream);

#endif
