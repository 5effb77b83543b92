/*
 * The one nester. It takes a stream in order with its slices paired, as order.h gives it, and
 * shows a visitor slices that nest: one that overlaps another without lying inside it moves to a
 * further lane of its track, and the flows that bind to it follow. One with @bind=next follows
 * only a slice that begins at its own time, and is otherwise counted. Moved slices never share a
 * lane with others: a lane of the stream's own gets another number if its own is already taken.
 */
#ifndef ORDER_NESTER_H
#define ORDER_NESTER_H

#include "ev/tracks.h"

struct nest_slice {
	ev_time start, end;
	ev_time children; /* the time of those directly inside it; complete at `leave` */
	uint64_t tag; /* the visitor's, set at `enter` */
};

/*
 * The first member of the visitor's own struct. `track` is where an event ends up, whatever its
 * @lane says. On each track the calls come in time order; between tracks, `leave` may lag.
 *
 * enter  a slice begins. `parent` is NULL at the top.
 * leave  the innermost slice of a track ends. May be NULL.
 * other  any other event; `track` is NULL for P, T and M. May be NULL.
 * end    as a sink's. The tracks last until it returns.
 */
struct nest_visitor {
	void (*enter)(struct nest_visitor *visitor, const struct ev_track *track,
	    const struct ev *ev, struct nest_slice *slice, const struct nest_slice *parent);
	void (*leave)(struct nest_visitor *visitor, const struct ev_track *track,
	    const struct nest_slice *slice);
	void (*other)(
	    struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev);
	void (*end)(struct nest_visitor *visitor, const struct ev_tracks *tracks);
};

/* The visitor is treated as a next sink is. All names are in the tracks before any `enter`. */
MUST_USE struct ev_sink *nester_open(struct nest_visitor *visitor, struct diag *diag);

/* The nester as a filter: what moves gets its @lane. */
MUST_USE struct ev_sink *lanes_open(struct ev_sink *next, struct diag *diag);

#endif
