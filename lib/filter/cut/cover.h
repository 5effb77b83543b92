/* Where the selected slices lie, so that no flow is left without one to bind to. */
#ifndef FILTER_CUT_COVER_H
#define FILTER_CUT_COVER_H

#include "ev/tracks.h"
#include "filter/cut/receiver.h"
#include "store/sorter.h"

struct cover {
	struct sorter *spans; /* read only if a flow turns up */
	struct buf tracks;
	struct sort_key ahead; /* a span that was read too early */
	struct str ahead_record;
	bool has_ahead;
};

/* Call cover_free() whatever the result. */
MUST_USE bool cover_init(struct cover *cover, size_t budget, struct diag *diag);
void cover_free(struct cover *cover);

/* In any order, but all before the first question. */
void cover_add(struct cover *cover, const struct ev_track *track, const struct ev *slice,
    cut_priority priority);

/*
 * The priority of the slice that a flow's point binds to; for @bind=next, the highest of all later
 * slices. PRIORITY_DROPPED if there is none. Ask in time order.
 */
cut_priority cover_priority(
    struct cover *cover, const struct ev_track *track, const struct ev *point);

#endif
