/* A stretch of time, which holds its begin and not its end. */
#ifndef FILTER_CUT_WINDOW_H
#define FILTER_CUT_WINDOW_H

#include "ev/ev.h"

struct window {
	ev_time begin, end;
};

#define WINDOW_OF_ALL_TIME ((struct window){EV_TIME_MIN - 1, EV_TIME_MAX + 1})

/* Whether any of an event lies inside. One of no length counts as a point. */
static inline bool
window_meets(struct window window, const struct ev *ev)
{
	return ev->time < window.end &&
	    (ev->time >= window.begin || ev_end_time(ev) > window.begin);
}

/* Clips a slice that meets the window, and marks the edges it lost as open, in `fields`. */
void window_clip(struct window window, struct ev *slice, struct buf *fields);

#endif
