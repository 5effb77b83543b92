/*
 * The last step of writing an indexed file: batches of events become frames, side by side, and
 * are written in order. Each gets its entry in the directory, and then goes to the picture.
 */
#ifndef INDEX_FRAMER_H
#define INDEX_FRAMER_H

#include "ev/block.h"
#include "index/layout.h"
#include "index/name_list.h"
#include "run/queue.h"

/* Of text. A window reads a frame of each tier, so smaller ones are quicker, and compress less. */
#define FRAME_SIZE (128 * KIB)

/* The events of one frame. */
struct frame_batch {
	struct ev_block block; /* each event's `at` is its serial number */
	struct buf tracks; /* of uint32_t, with repeats */
	bool is_tied; /* to other frames, so that it must not be chosen by its names */
	struct ev_window window; /* that needs the frame, beside the times of its events */
	ev_time longest; /* the same */
};

static inline struct frame_batch
frame_batch_new(struct diag *diag)
{
	return (struct frame_batch){ev_block_new(diag), buf_new(diag), false, EV_NO_WINDOW};
}

void frame_batch_free(struct frame_batch *batch);

static inline void
frame_batch_clear(struct frame_batch *batch)
{
	batch->block.events.len = batch->block.text.len = batch->tracks.len = 0;
	*batch = (struct frame_batch){batch->block, batch->tracks, false, EV_NO_WINDOW};
}

static inline void
frame_batch_add_track(struct frame_batch *batch, uint32_t track)
{
	if (!batch->tracks.len || *BUF_LAST(&batch->tracks, uint32_t) != track)
		BUF_PUSH(&batch->tracks, track);
}

/* These are about the sizes of their lines. */
#define SIZE_OF_TIMES 24

static inline size_t
frame_line_size(const struct ev *ev)
{
	return ev_text_size(ev) + SIZE_OF_TIMES;
}

static inline size_t
frame_batch_size(const struct frame_batch *batch)
{
	return batch->block.text.len + ev_block_count(&batch->block) * SIZE_OF_TIMES;
}

static inline bool
frame_batch_is_full(const struct frame_batch *batch)
{
	return frame_batch_size(batch) >= FRAME_SIZE;
}

struct framer {
	struct output *out;
	struct ev_sink *picture;
	struct page_writer pages;
	struct name_writer names;
	struct sorter *entries;
	uint64_t lines, timed_events; /* that it has been given */
	bool has_samples_at_zero;
	struct buf scratch, sets, numbers;
	struct position nowhere;
	struct queue queue;
};

/* The picture gets every event, on any thread. Call framer_free() whatever comes of it. */
void framer_open(struct framer *framer, struct output *out, struct ev_sink *picture);
void framer_free(struct framer *framer);

/* Leaves the batch empty. Without tracks it is not chosen by those. */
void framer_add(struct framer *framer, enum frame_class class, struct frame_batch *batch);

/* The same for the values that counters had when there were so many `lines`. */
void framer_add_carried(struct framer *framer, struct frame_batch *batch, uint64_t lines_before);

/* A frame with one line that is no event, such as the header. */
void framer_add_marker(struct framer *framer, struct str line);

/* Writes the frames that are under way. */
void framer_drain(struct framer *framer);

#endif
