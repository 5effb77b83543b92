/*
 * The one nester. It takes a stream in any order, pairs and sorts it as order.h does, and shows a
 * visitor slices that nest. Of two that cross, the later moves to a further lane of its track; or
 * the earlier, if it is shorter and that lets the later keep their parent. The slices inside it and
 * the flows that bind to it follow. A flow with @bind=next follows only a slice that begins at its
 * own time, and is otherwise counted. Moved slices never share a lane with others: a lane of the
 * stream's own gets another number if its own is already taken.
 */
#ifndef TIMELINE_NESTER_H
#define TIMELINE_NESTER_H

#include "ev/tracks.h"
#include "timeline/order.h"

struct nest_slice {
	ev_time start, end;
	uint64_t tag; /* the visitor's, set at `enter` */
	uint32_t link, row; /* the nester's */
};

/*
 * The first member of the visitor's own struct. While the input lasts:
 *
 * note     sees each event but X, as it comes. May be NULL.
 * excerpt  sees each X, and later each pair. It returns, with slack, the bytes that `enter` will
 *          need; only those are sorted, so fewer are faster. A NULL ptr leaves the slice out.
 *
 * Then, in time order and on any thread, with all names known. `track` is where an event ends up,
 * whatever its @lane:
 *
 * enter   a slice begins. `parent` is NULL at the top.
 * leave   the innermost slice of a track ends. It may lag behind other tracks. May be NULL.
 * point   any other timed event. May be NULL, and then they are not sorted.
 * end     as a sink's. The tracks last until it returns.
 *
 * A visitor to which the tracks are independent has `divide` in place of `enter` and `leave`. That
 * makes a visitor for some of the tracks, or fails the diag. The parts work side by side, each with
 * tracks and a diag of its own, and are then ended one at a time, before the whole.
 */
struct nest_visitor {
	void (*note)(struct nest_visitor *visitor, const struct ev *ev);
	struct str (*excerpt)(struct nest_visitor *visitor, const struct ev *slice);

	void (*enter)(struct nest_visitor *visitor, const struct ev_track *track,
	    struct str excerpt, struct nest_slice *slice, const struct nest_slice *parent);
	void (*leave)(struct nest_visitor *visitor, const struct ev_track *track,
	    const struct nest_slice *slice);
	void (*point)(
	    struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev);
	void (*end)(struct nest_visitor *visitor, struct ev_tracks *tracks);
	struct nest_visitor *(*divide)(struct nest_visitor *visitor, struct diag *diag);
	bool divides_by_process; /* so that no part has only some tracks of one */
};

/* Perfetto 47 drops slices deeper than 255, so each run of this many levels is a track: a tier. */
#define TIER_DEPTH 250

/* On failure the visitor is ended. The rest is as for order_open(), but it must pair. */
MUST_USE struct ev_sink *nester_open(
    enum order_pairing pairing, struct nest_visitor *visitor, struct diag *diag);

/*
 * For a visitor that takes blocks itself. The first gives a slice's track, or NULL without memory.
 * The second stands for putting a slice of that track, whose excerpt the visitor already has.
 */
MUST_USE const struct ev_track *nester_track(struct ev_sink *nester, const struct ev *slice);
void nester_add(struct ev_sink *nester, const struct ev_track *track, ev_time time,
    ev_time duration, struct str excerpt);

/* For an event that is not put: an open slice on the track of `place` still lasts until `time`. */
void nester_observe(struct ev_sink *nester, const struct ev *place, ev_time time);

struct nest_visitor *nester_visitor(const struct ev_sink *nester);

/*
 * The nester as a filter, with PAIR_BEGINS: what moves gets its @lane. Before each timed event, any
 * `depth` is set to that of the slice, or of the innermost one around the event.
 */
MUST_USE struct ev_sink *lanes_open(size_t *depth, struct ev_sink *next, struct diag *diag);

#endif
