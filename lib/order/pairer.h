/* Begins and ends, taken in time order, to whole slices. */
#ifndef ORDER_PAIRER_H
#define ORDER_PAIRER_H

#include "ev/store.h"
#include "ev/tracks.h"
#include "order/sorter.h"

struct pairer {
	struct sorter *slices; /* where results go, each under its begin's serial number */
	struct ev_tracks tracks;
	struct buf states; /* by track */
	struct ev_asyncs asyncs;
	ev_time latest;
	struct buf label, joined, list, fields;
};

struct pairer pairer_new(struct sorter *slices, struct diag *diag);
void pairer_free(struct pairer *pairer);

/* Shows the pairer any timed event, in any order: a begin with no end lasts as its track does. */
void pairer_observe(struct pairer *pairer, const struct ev *ev);

/* Takes a B, E, b or e. An end with no begin is counted and dropped. */
void pairer_put(struct pairer *pairer, const struct ev *ev, uint64_t serial);

/* Gives out the begins that are left, with @open. */
void pairer_finish(struct pairer *pairer);

#endif
