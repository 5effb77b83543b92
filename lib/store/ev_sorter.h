/* Whole events in the sorter, in the order of event_key.h. */
#ifndef STORE_EV_SORTER_H
#define STORE_EV_SORTER_H

#include "store/event_key.h"

/* The event's time must be in range. */
void sorter_add_ev(struct sorter *sorter, const struct ev *ev, uint64_t serial);

/* The same, in the place of another event of its time. */
void sorter_add_ev_at(struct sorter *sorter, struct sort_key key, const struct ev *ev);

/* As sorter_next(). */
MUST_USE bool sorter_next_ev(struct sorter *sorter, struct ev *ev, uint64_t *serial);

#endif
