/* The frames of text in an indexed file, one after another and past any damage. */
#ifndef IO_FRAME_WALK_H
#define IO_FRAME_WALK_H

#include "io/codec.h"
#include "io/source.h"

/* A frame with its head. */
struct frame_span {
	uint64_t offset;
	uint32_t size, lines;
};

/* Damage that lost no line was to the index alone. */
struct frame_fault {
	uint64_t offset, lost_lines;
	bool exists;
};

struct frame {
	struct codec *codec;
	struct buf packed; /* empty if it is unpacked already, or has only a fault to tell */
	struct buf text;
	struct frame_span span;
	struct frame_fault fault; /* in the frame, or just before it */
};

/* Set the first two, and leave the rest zero. */
struct frame_walk {
	struct source *file;
	struct buf window;
	size_t at; /* in the window */
	uint64_t read_offset; /* of the window's end */
	uint64_t lines; /* before `at`, since the start of the indexed file */
	struct frame_fault fault; /* for the next frame */
	bool has_ended, is_after_last;
};

/*
 * Fills an empty frame. False at the end of such frames, and with no diag in place of a wait or of
 * damage. Indexed files may follow each other.
 */
MUST_USE bool frame_walk_next(struct frame_walk *walk, struct frame *frame, struct diag *diag);

/* What has been read and not passed. At the end, that is the start of any other data. */
struct str frame_walk_rest(const struct frame_walk *walk);

#endif
