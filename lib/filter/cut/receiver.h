/* Where the events that survive a cut go. */
#ifndef FILTER_CUT_RECEIVER_H
#define FILTER_CUT_RECEIVER_H

#include "ev/ev.h"

/* An event's weight is the greatest "shortest duration to keep" that it would survive. */
#define WEIGHT_ALWAYS (EV_TIME_MAX - EV_TIME_MIN)

/* The first member of its owner's struct. */
struct receiver {
	void (*put)(struct receiver *receiver, const struct ev *ev, ev_time weight);
};

#endif
