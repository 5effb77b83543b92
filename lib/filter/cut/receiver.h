/* Where the events that survive a cut go. */
#ifndef FILTER_CUT_RECEIVER_H
#define FILTER_CUT_RECEIVER_H

#include "ev/ev.h"
#include "timeline/counter_values.h"

/* To fit a size, the events of lowest priority are dropped. thinner.h says what has which. */
typedef int128 cut_priority;

#define PRIORITY_ALWAYS ((cut_priority)1 << 126)
#define PRIORITY_DROPPED ((cut_priority)-1)

/* The first member of its owner's struct. */
struct receiver {
	void (*put)(struct receiver *receiver, const struct ev *ev, cut_priority priority);
};

/* Gives it each series' value as of `time`. */
static inline void
receive_counter_values(struct receiver *receiver, const struct counter_values *values, ev_time time)
{
	struct ev value;

	for (size_t i = 0; counter_values_at(values, i, &value); i++) {
		value.time = time;
		receiver->put(receiver, &value, PRIORITY_ALWAYS);
	}
}

#endif
