/* The nester's second half: the open slices of each lane, and the moves between lanes. */
#ifndef ORDER_ROWS_H
#define ORDER_ROWS_H

#include "order/nester.h"

struct rows {
	struct nest_visitor *visitor;
	struct ev_tracks *tracks; /* to which lanes are added */
	struct buf rows; /* by track */
};

static inline struct rows
rows_new(struct nest_visitor *visitor, struct ev_tracks *tracks, struct diag *diag)
{
	return (struct rows){visitor, tracks, buf_new(diag)};
}

/* In the order of event_key.h. `track` has the lane that the stream gave. */
void rows_add_slice(struct rows *rows, const struct ev_track *track, ev_time start, ev_time end,
    const struct str *digest);
void rows_add_point(struct rows *rows, const struct ev_track *track, const struct ev *ev);

/* Leaves the slices that are open, and frees all. */
void rows_finish(struct rows *rows);

#endif
