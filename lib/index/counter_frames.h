/*
 * Counters on their way to frames. A window needs each one's last value before it, however old. So
 * every few frames all the latest values are carried into a page, from which a reader can start.
 */
#ifndef INDEX_COUNTER_FRAMES_H
#define INDEX_COUNTER_FRAMES_H

#include "index/framer.h"
#include "timeline/counter_values.h"

struct counter_frames {
	struct framer *framer;
	struct frame_batch batch;
	struct counter_values values;

	/* Of the run of frames in hand. */
	struct frame_batch carried;
	uint64_t lines_before, size;
};

struct counter_frames counter_frames_new(struct framer *framer, struct diag *diag);

/* In time order. */
void counter_frames_put(struct counter_frames *frames, uint32_t track, const struct ev *ev);

/* Frees all. */
void counter_frames_finish(struct counter_frames *frames);

#endif
