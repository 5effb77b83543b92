/* Whole events in the sorter, in the order of event_key.h. */
#ifndef ORDER_EV_SORTER_H
#define ORDER_EV_SORTER_H

#include "order/event_key.h"

/* The event's time must be in range. */
void sorter_add_ev(struct sorter *sorter, const struct ev *ev, uint64_t serial);

/* As sorter_next(). */
MUST_USE bool sorter_next_ev(struct sorter *sorter, struct ev *ev, uint64_t *serial);

/* Instead of those two: events that wait, and come back whole in the order of their places. */
void sorter_queue_ev(struct sorter *sorter, const struct ev *ev, uint64_t place);
MUST_USE bool sorter_next_queued(struct sorter *sorter, struct ev *ev);

#endif
