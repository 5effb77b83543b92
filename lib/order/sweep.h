/*
 * The one sweep in time order. It takes intervals in any order, and gives back their starts and
 * ends by time. Memory holds the sorter's budget and the intervals that are open at one time.
 */
#ifndef ORDER_SWEEP_H
#define ORDER_SWEEP_H

#include "base/buf.h"
#include "ev/time.h"
#include "order/sorter.h"

struct sweep_edge {
	ev_time time;
	ev_time other_end; /* the end of the interval that starts, or the start of one that ends */
	uint64_t tag;
	bool is_start;
};

struct sweep {
	struct sorter *starts;
	struct buf ends; /* a heap of sweep_edge */
	struct sweep_edge next_start;
	bool has_next_start;
};

/* False with the run failed. Call sweep_free() whatever the result. */
MUST_USE bool sweep_open(struct sweep *sweep, size_t budget, struct diag *diag);
void sweep_free(struct sweep *sweep);

/* Both times must be in range. The tag is the caller's, and comes back with both edges. */
void sweep_add(struct sweep *sweep, ev_time start, ev_time end, uint64_t tag);

/*
 * The next edge; the first call ends adding. At one time, what began earlier ends before anything
 * starts, and starts come in the order that they were added. False at the end.
 */
MUST_USE bool sweep_next(struct sweep *sweep, struct sweep_edge *edge);

#endif
