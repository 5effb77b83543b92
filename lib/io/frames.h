/*
 * The frames of an indexed file. Each has a head, which to zstd is a skippable frame, so a reader
 * can find every frame again after damage, and knows how many lines it lost. See evindex(5).
 */
#ifndef IO_FRAMES_H
#define IO_FRAMES_H

#include "base/buf.h"
#include "base/limits.h"

#define FRAME_HEAD_SIZE 36
#define LIMIT_FRAME (256 * MIB) /* packed or not */

enum frame_kind {
	FRAME_TEXT = 'T', /* whole lines, in a zstd frame that follows the head */
	FRAME_PAGES =
	    'P', /* some of the index. This body, and the next, lie inside the head's frame */
	FRAME_LAST = 'L',
};

struct frame_head {
	enum frame_kind kind;
	uint32_t size; /* of the body */
	uint32_t lines;
	uint64_t lines_before; /* 0 for pages */
	uint32_t sum; /* of the body */
};

/* A frame is made in a buf: frame_start(), then the body, then frame_finish(). */
void frame_start(struct buf *frame);
void frame_finish(struct buf *frame, enum frame_kind kind, uint32_t lines, uint64_t lines_before);

/* Whether some bytes start as a head does. Four are enough to tell. */
bool frame_has_magic(struct str bytes);

/* False unless the bytes start with a sound head. */
MUST_USE bool frame_read_head(struct str bytes, struct frame_head *head);

/* The same, with all of a sound body after it. */
MUST_USE bool frame_read(struct str bytes, struct frame_head *head);

/* Whether enough is left of a head, sound or not, to show that text follows it. */
bool frame_may_be_text(struct str bytes);

#endif
