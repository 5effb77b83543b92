/* The union of intervals that come in order of start. */
#ifndef TIMELINE_BUSY_TIME_H
#define TIMELINE_BUSY_TIME_H

#include "ev/time.h"

/* At first, `end` is no later than the first start. */
struct busy_time {
	ev_time end, total;
};

static inline void
busy_time_add(struct busy_time *busy, ev_time start, ev_time end)
{
	if (end > busy->end) {
		busy->total += end - MAX(start, busy->end);
		busy->end = end;
	}
}

/* The time must be no earlier than the latest start. */
static inline ev_time
busy_time_until(const struct busy_time *busy, ev_time time)
{
	return busy->total - MAX(busy->end - time, 0);
}

#endif
