/* A filter that gives a stream out in the order of event_key.h, once all of it is in. */
#ifndef TIMELINE_ORDER_H
#define TIMELINE_ORDER_H

#include "ev/ev.h"
#include "run/budget.h"
#include "store/sorter.h"

enum order_pairing {
	PAIR_NOTHING,
	PAIR_BEGINS, /* B and E become X */
	PAIR_ASYNC_TOO, /* and b and e become X, with their @id, on lanes of "async CATEGORY" */
};

MUST_USE struct ev_sink *order_open(
    enum order_pairing pairing, enum budget_share share, struct ev_sink *next, struct diag *diag);

#endif
