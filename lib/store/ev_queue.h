/*
 * Events that are all added, and then read once in order. Few are ever in memory.
 *
 * Most events are like an earlier one but for their times and a few digits in their fields. Only
 * those are kept, since scratch space costs more time than comparing does.
 */
#ifndef STORE_EV_QUEUE_H
#define STORE_EV_QUEUE_H

#include "ev/ev.h"
#include "store/spill_queue.h"

#define EV_QUEUE_SLOT_BITS 11

struct ev_queue {
	struct spill_queue records;

	/* Recent events. Reading builds them up again by the same steps as adding did. */
	struct buf recent;
	uint32_t slots[1 << EV_QUEUE_SLOT_BITS]; /* by a hash: an offset in `recent` plus 1, or 0 */
};

void ev_queue_start(struct ev_queue *queue, struct diag *diag);
void ev_queue_free(struct ev_queue *queue);

/* The time must be in range. `note` is the owner's; only events with the same one count as alike.
 */
void ev_queue_add(struct ev_queue *queue, const struct ev *ev, uint64_t note);

/* Ends adding. */
void ev_queue_rewind(struct ev_queue *queue);

/* The texts last until the next call. False at the end, or with the run failed. */
MUST_USE bool ev_queue_next(struct ev_queue *queue, struct ev *ev, uint64_t *note);

#endif
