/* Mending flows that lose some of their points: what is left runs from an s to an f, or goes. */
#ifndef FILTER_CUT_FLOWS_H
#define FILTER_CUT_FLOWS_H

#include "ev/store.h"
#include "filter/cut/receiver.h"

struct flows {
	struct receiver *receiver;
	struct table open; /* by id */
	struct buf spares;
	uint64_t dropped;

	/* Points then get the priority at which they would go, and may have any order and kind. */
	bool weighs;
};

struct flows flows_new(struct receiver *receiver, struct diag *diag);

/* Takes every point, in time order, those with PRIORITY_DROPPED too. */
void flows_put(struct flows *flows, const struct ev *ev, cut_priority priority);

/* Ends the flows that are open, and frees. */
void flows_finish(struct flows *flows);

#endif
