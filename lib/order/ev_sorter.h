/*
 * Events in the sorter. P, T and M come first. The rest go by time; at one time B and E come
 * first, then X from the longest, then all others. What still ties goes by serial number.
 */
#ifndef ORDER_EV_SORTER_H
#define ORDER_EV_SORTER_H

#include "ev/ev.h"
#include "order/sorter.h"

/* The event's time must be in range. Serial numbers have 42 bits. */
void sorter_add_ev(struct sorter *sorter, const struct ev *ev, uint64_t serial);

/* As sorter_next(). */
MUST_USE bool sorter_next_ev(struct sorter *sorter, struct ev *ev, uint64_t *serial);

#endif
