/*
 * Some thousands of events, which go from thread to thread together. The block holds their texts,
 * laid out as in a line of ev text, so text that was read is used where it lies. Events that differ
 * only in their times may share their texts.
 */
#ifndef EV_BLOCK_H
#define EV_BLOCK_H

#include "ev/ev.h"

#define USUAL_LINE_SIZE 128

/* One cache line. An empty process or track takes one byte of the text. */
struct block_event {
	ev_time time, duration;
	uint64_t at; /* in the input, for messages */
	uint32_t start; /* of the process, in the block's text */
	uint32_t process_len, track_len, name_len, fields_len;
	uint16_t site; /* from ev_block_intern(), or 0 */
	char kind;
	char unit; /* of `at`: 'b' for bytes, 'l' for lines, '+' for lines in the block, or 0 */
};

struct ev_block {
	struct buf events; /* of struct block_event */
	struct buf text;
	struct buf result, scratch; /* for a sink's `prepare` */
	struct diag *diag; /* that of the bufs. A step on any thread may only fail it */

	/* These are set when the sink takes the block. */
	struct position *position; /* that the run's messages give */
	uint64_t first_line;
};

static inline struct ev_block
ev_block_new(struct diag *diag)
{
	return (struct ev_block){buf_new(diag), buf_new(diag), buf_new(diag), buf_new(diag), diag};
}

static inline void
ev_block_free(struct ev_block *block)
{
	BUFS_FREE(&block->events, &block->text, &block->result, &block->scratch);
}

static inline size_t
ev_block_count(const struct ev_block *block)
{
	return BUF_COUNT(&block->events, struct block_event);
}

/* The texts last until something is added to the block. */
ALWAYS_INLINE struct ev
ev_block_at(const struct ev_block *block, size_t index)
{
	const size_t ahead = 16; /* the block may lie in the cache of another core */
	const struct block_event *event = BUF_ITEMS(&block->events, struct block_event) + index;
	const char *process = block->text.data + event->start;
	const char *track = process + MAX(event->process_len, 1) + 1;
	const char *name = track + MAX(event->track_len, 1) + 1;

	if (index + ahead < ev_block_count(block)) {
		__builtin_prefetch(event + ahead);
		__builtin_prefetch(block->text.data + event[ahead / 2].start);
	}
	return (struct ev){event->time, event->duration, {process, event->process_len},
	    {track, event->track_len}, {name, event->name_len},
	    {name + event->name_len, event->fields_len}, (enum ev_kind)event->kind};
}

/* The same for a sink's `take`, whose messages are then about that event. */
ALWAYS_INLINE struct ev
ev_block_visit(const struct ev_block *block, size_t index)
{
	const struct block_event *event = BUF_ITEMS(&block->events, struct block_event) + index;

	block->position->unit = event->unit == 'b' ? "byte" : event->unit ? "line" : NULL;
	block->position->at = event->at + (event->unit == '+' ? block->first_line : 0);
	return ev_block_at(block, index);
}

/*
 * Numbers the slices that have no attribute but a leading category and lane, from 1, and returns
 * the last number. Slices of one such site have the same process, track, lane, name and category,
 * with no untimed event between them. So a sink need look those up only once in a block.
 */
size_t ev_block_intern(struct ev_block *block);

/* Adds an event whose texts are in place already, from `start` on. */
ALWAYS_INLINE void
ev_block_note(
    struct ev_block *block, const struct ev *ev, const char *start, char unit, uint64_t at)
{
	struct block_event *event = BUF_NEW(&block->events, struct block_event);

	if (!event)
		return;
	buf_claim_ahead(&block->events, sizeof *event);
	event->time = ev->time;
	event->duration = ev->duration;
	event->at = at;
	event->start = (uint32_t)(start - block->text.data);
	event->process_len = (uint32_t)ev->process.len;
	event->track_len = (uint32_t)ev->track.len;
	event->name_len = (uint32_t)ev->name.len;
	event->fields_len = (uint32_t)ev->fields.len;
	event->site = 0;
	event->kind = (char)ev->kind;
	event->unit = unit;
}

static inline size_t
ev_text_size(const struct ev *ev)
{
	return ev->process.len + ev->track.len + ev->name.len + ev->fields.len;
}

/* As put_text(). Up to the usual length it does not branch on it, which would be mispredicted. */
ALWAYS_INLINE char *
put_usual_text(char *to, struct text text, size_t usual)
{
	if (text.len - 1 >= usual)
		return text.len ? put_bytes(to, text.ptr, text.len) : to;
#pragma GCC unroll 8
	for (size_t at = 0; at < usual; at += SCAN_WIDTH)
		memcpy(to + MIN(at, text.len), text.ptr + MIN(at, text.len), SCAN_WIDTH);
	return to + text.len;
}

/* The last columns of an event's line. It needs 4 bytes more than ev_text_size(), and slack. */
ALWAYS_INLINE char *
put_ev_texts(char *to, const struct ev *ev)
{
	to = PUT(ev->process.len ? put_usual_text(to, ev->process, 16) : PUT(to, "-"), "\t");
	to = PUT(ev->track.len ? put_usual_text(to, ev->track, 16) : PUT(to, "-"), "\t");
	return put_usual_text(put_usual_text(to, ev->name, 32), ev->fields, 64);
}

/* Adds a copy of an event, whose texts must lie elsewhere. */
ALWAYS_INLINE void
ev_block_add(struct ev_block *block, const struct ev *ev, char unit, uint64_t at)
{
	char *start = buf_room(&block->text, ev_text_size(ev) + 4);

	if (!start)
		return;
	buf_claim_ahead(&block->text, USUAL_LINE_SIZE);
	ev_block_note(block, ev, start, unit, at);
	buf_commit(&block->text, put_ev_texts(start, ev));
}

#endif
