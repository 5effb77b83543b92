#include "index/counter_frames.h"

/* A run of frames is at least this many times as large as the values carried into it. */
#define LEAST_RUN 8

struct counter_frames
counter_frames_new(struct framer *framer, struct diag *diag)
{
	return (struct counter_frames){
	    framer, frame_batch_new(diag), counter_values_new(diag), frame_batch_new(diag)};
}

static void
end_run(struct counter_frames *frames, ev_time time)
{
	frames->carried.window.end = time;
	framer_add_carried(frames->framer, &frames->carried, frames->lines_before);
}

static void
start_run(struct counter_frames *frames, ev_time time)
{
	struct ev value;

	for (size_t i = 0; counter_values_at(&frames->values, i, &value); i++)
		ev_block_add(&frames->carried.block, &value, 0, 0);
	frames->carried.window.start = time;
	frames->lines_before = frames->framer->lines;
	frames->size = 0;
}

void
counter_frames_put(struct counter_frames *frames, uint32_t track, const struct ev *ev)
{
	if (frame_batch_is_full(&frames->batch)) {
		frames->size += frame_batch_size(&frames->batch);
		framer_add(frames->framer, CLASS_COUNTERS, &frames->batch);
		if (frames->size >= LEAST_RUN * frame_batch_size(&frames->carried)) {
			end_run(frames, ev->time);
			start_run(frames, ev->time);
		}
	}
	ev_block_add(&frames->batch.block, ev, 0, 0);
	frame_batch_add_track(&frames->batch, track);
	counter_values_note(&frames->values, ev);
}

void
counter_frames_finish(struct counter_frames *frames)
{
	framer_add(frames->framer, CLASS_COUNTERS, &frames->batch);
	end_run(frames, EV_TIME_MAX);
	frame_batch_free(&frames->batch);
	frame_batch_free(&frames->carried);
	counter_values_free(&frames->values);
}
