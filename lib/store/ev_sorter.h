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

/* Instead of those two: events with their times, under any key. */
void sorter_add_whole_ev(struct sorter *sorter, struct sort_key key, const struct ev *ev);
MUST_USE bool sorter_next_queued(struct sorter *sorter, struct ev *ev);

/* The same, for events that wait and come back in the order of their places. */
static inline void
sorter_queue_ev(struct sorter *sorter, const struct ev *ev, uint64_t place)
{
	sorter_add_whole_ev(sorter, (struct sort_key){.major = (int64_t)place}, ev);
}

#endif
