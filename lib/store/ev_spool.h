/*
 * Events that are all added, and then read once in order. Few are ever in memory.
 *
 * Most events are like an earlier one but for their times and a few digits in their fields. Only
 * those are kept, since scratch space costs more time than comparing does.
 */
#ifndef STORE_EV_SPOOL_H
#define STORE_EV_SPOOL_H

#include "ev/ev.h"
#include "store/spool.h"

#define EV_SPOOL_SLOT_BITS 11

struct ev_spool {
	struct spool records;
	bool is_reading;

	/* Recent events. Reading builds them up again by the same steps as adding did. */
	struct buf recent;
	uint32_t slots[1 << EV_SPOOL_SLOT_BITS]; /* by a hash: an offset in `recent` plus 1, or 0 */
};

void ev_spool_start(struct ev_spool *spool, struct diag *diag);
void ev_spool_free(struct ev_spool *spool);

/* The time must be in range. `note` is the owner's, and unless 0 means one process and track. */
void ev_spool_add(struct ev_spool *spool, const struct ev *ev, uint64_t note);

/* As spool_take(). */
MUST_USE bool ev_spool_next(struct ev_spool *spool, struct ev *ev, uint64_t *note);

#endif
