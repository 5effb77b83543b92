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

/* Instead of those two: events that wait, and come back whole in the order of their places. */
void sorter_queue_ev(struct sorter *sorter, const struct ev *ev, uint64_t place);
MUST_USE bool sorter_next_queued(struct sorter *sorter, struct ev *ev);

/* For any record that goes by a time in range, and then by a number. */
static inline struct sort_key
sort_key_of_time(ev_time time, uint64_t tie)
{
	struct ev_span since_min = ev_span_of(time - EV_TIME_MIN);

	return (struct sort_key){
	    (int64_t)(since_min.ns + (uint64_t)INT64_MIN), {since_min.ps, tie}};
}

static inline ev_time
time_of_sort_key(struct sort_key key)
{
	return key.major * EV_NS + key.minor[0];
}

#endif
