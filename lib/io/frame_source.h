/*
 * The text of an indexed file, from a file or a pipe. Jobs unpack its frames side by side, and a
 * frame that is damaged loses only its own lines. It needs nothing of the index.
 */
#ifndef IO_FRAME_SOURCE_H
#define IO_FRAME_SOURCE_H

#include "io/frame_walk.h"

struct frame_source;

/* As unpacked_source_open(), for a start of which frame_has_magic() holds. */
MUST_USE struct source *frame_source_open(
    struct source *packed, struct str start, struct position *position, struct diag *diag);

/* NULL for a source of any other kind. */
struct frame_source *frame_source_of(struct source *source);

/* The bytes as they are stored. */
struct source *frame_source_file(const struct frame_source *self);

/* A span of size 0 stands for the plan's own text. */
struct frame_plan {
	struct buf spans;
	struct buf text;
};

/*
 * Starts a seekable file again, to give what a plan says, or all for NULL. The plan must last while
 * it is read. A frame may then be read more than once, so damage waits for frame_source_report().
 */
void frame_source_restart(struct frame_source *self, const struct frame_plan *plan);
void frame_source_report(struct frame_source *self, struct diag *diag);

/* Says that the index is damaged at an offset, unless that has been said. */
void frame_source_doubt_index(struct frame_source *self, uint64_t offset, struct diag *diag);

#endif
