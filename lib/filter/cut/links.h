/*
 * The points of flows and the edges of async slices. Whether one survives is known only once all
 * slices are, so they wait, and go out last, in time order.
 */
#ifndef FILTER_CUT_LINKS_H
#define FILTER_CUT_LINKS_H

#include "filter/cut/kept_slices.h"
#include "filter/cut/mender.h"
#include "filter/cut/passes.h"
#include "select/selection.h"

struct links {
	/* The owner sets these. */
	struct cut *cut;
	struct thinner *thinner;
	struct selection *selection; /* NULL for all flows */
	bool thins_tracks; /* so a flow may have lost its slice */

	struct sorter *points; /* of flows, and an empty record in the place of each async edge */
	struct sorter *edges; /* that survive, by their number in time order */
	uint64_t serial;
	struct kept_slices kept;
	struct mender mender;
};

/* Call links_free() whatever the result. */
MUST_USE bool links_open(struct links *links, struct receiver *receiver, struct diag *diag);
void links_free(struct links *links);

/* Each slice and instant that is selected, in the first pass of a cut that thins tracks. */
void links_note_slice(struct links *links, const struct slice_note *note);

/* Each flow's point and each async edge, as it comes. */
void links_add(struct links *links, const struct ev *ev);

/* An edge that survives. Edges are numbered from 0, by time and then as they came. */
void links_keep_edge(
    struct links *links, const struct ev *ev, cut_priority priority, uint64_t number);

void links_give_out(struct links *links);

/* In place of all that: the flows that a trial gave out. */
void links_give_out_again(struct links *links);

#endif
