/* How many events fall in each stretch of time, in fixed memory, with the span not known before. */
#ifndef WEB_ACTIVITY_H
#define WEB_ACTIVITY_H

#include "ev/window.h"

#define ACTIVITY_BINS 8192

/* The zero value is empty. Times are nanoseconds after EV_TIME_MIN. */
struct activity {
	bool is_started;
	int shift; /* a bin is 1 << shift wide, and doubles whenever the bins are too few */
	uint64_t first, last;
	uint64_t bins[ACTIVITY_BINS]; /* a ring */
};

void activity_add(struct activity *activity, ev_time time);

/* Adds the counts to equal columns across a span that holds all the times. */
void activity_columns(
    const struct activity *activity, struct ev_window span, uint64_t *columns, size_t count);

#endif
