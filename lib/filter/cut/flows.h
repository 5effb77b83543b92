/* Mending flows that lose some of their points: what is left runs from an s to an f, or goes. */
#ifndef FILTER_CUT_FLOWS_H
#define FILTER_CUT_FLOWS_H

#include "ev/store.h"
#include "filter/cut/receiver.h"

struct flows {
	struct receiver *receiver;
	struct ev_asyncs open; /* for each id its last point, held until it is known what follows */
	uint64_t dropped;
};

struct flows flows_new(struct receiver *receiver, struct diag *diag);

/* Takes every point, in time order, and whether it is kept. */
void flows_put(struct flows *flows, const struct ev *ev, bool kept, ev_time weight);

/* Ends the flows that are open, and frees. */
void flows_finish(struct flows *flows);

#endif
