/* Where the selected slices lie, so that no flow is left without one to bind to. */
#ifndef FILTER_CUT_KEPT_SLICES_H
#define FILTER_CUT_KEPT_SLICES_H

#include "ev/tracks.h"
#include "filter/cut/slice_notes.h"
#include "timeline/intervals.h"

struct kept_slices {
	struct intervals index; /* each with its priority, unless that is PRIORITY_ALWAYS */
	struct buf tracks;
	struct buf scratch;
	bool is_rough; /* some priorities for @bind=next are too high */
};

/* Call kept_slices_free() whatever the result. */
MUST_USE bool kept_slices_open(struct kept_slices *kept, struct diag *diag);
void kept_slices_free(struct kept_slices *kept);

/* Takes them in any order, but all before the first question. */
void kept_slices_add(
    struct kept_slices *kept, const struct slice_note *slice, cut_priority priority);

/*
 * The priority of the slice that a flow's point binds to; for @bind=next, the highest of all later
 * slices. PRIORITY_DROPPED if there is none. Ask in time order.
 */
cut_priority kept_slices_priority(
    struct kept_slices *kept, uint32_t track, ev_time time, bool binds_next);

#endif
