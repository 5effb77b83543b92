/* Mending flows that lose some of their points: what is left runs from an s to an f, or goes. */
#ifndef FILTER_CUT_MENDER_H
#define FILTER_CUT_MENDER_H

#include "ev/store.h"
#include "filter/cut/receiver.h"
#include "timeline/flows.h"

struct mender {
	struct receiver *receiver;
	struct open_flows open;
	struct buf spares;
	uint64_t dropped;

	/* Points then get the priority at which they would go, and may have any order and kind. */
	bool weighs;
};

struct mender mender_new(struct receiver *receiver, struct diag *diag);

/* Takes every point, in time order, those with PRIORITY_DROPPED too. */
void mender_put(struct mender *mender, const struct ev *ev, cut_priority priority);

/* Ends the flows that are open, and frees. */
void mender_finish(struct mender *mender);

#endif
