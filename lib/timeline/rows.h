/* The nester's second half: the open slices of each lane, and the moves between lanes. */
#ifndef TIMELINE_ROWS_H
#define TIMELINE_ROWS_H

#include "timeline/nester.h"

struct rows {
	struct nest_visitor *visitor;
	struct ev_tracks *tracks; /* to which lanes are added */
	struct buf rows; /* by track */
	struct buf overlaps; /* for the few rows that need more */
	struct buf slices; /* of nest_slice: the open ones of all rows, each linked to its parent */
	uint32_t first_unused; /* of those, which are linked in the same way */
	size_t open_at_last_look; /* at all rows, for slices that have ended */
};

struct row_slice {
	ev_time start, end;
	ev_time crossing_end; /* of a longer slice that begins inside this one; else `end` */
	const struct ev_track *track; /* with the lane that the stream gave */
	struct str excerpt;
};

static inline struct rows
rows_new(struct nest_visitor *visitor, struct ev_tracks *tracks, struct diag *diag)
{
	return (struct rows){visitor, tracks, buf_new(diag), buf_new(diag), buf_new(diag), 0, 0};
}

/* In the order of event_key.h. */
void rows_add_slice(struct rows *rows, const struct row_slice *slice);
void rows_add_point(struct rows *rows, const struct ev_track *track, const struct ev *ev);

/* Leaves the slices that are open, and frees all. */
void rows_finish(struct rows *rows);

#endif
