/* Events at the edges of a window. */
#ifndef FILTER_CUT_WINDOW_H
#define FILTER_CUT_WINDOW_H

#include "ev/window.h"

/* Whether any of an event lies inside. One of no length counts as a point. */
static inline bool
window_meets(struct ev_window window, const struct ev *ev)
{
	return ev->time < window.end &&
	    (ev->time >= window.start || ev_end_time(ev) > window.start);
}

/* The part of a window that lies in another. It has no length if they do not meet. */
static inline struct ev_window
window_within(struct ev_window window, struct ev_window bounds)
{
	ev_time start = MAX(window.start, bounds.start);

	return (struct ev_window){start, MAX(start, MIN(window.end, bounds.end))};
}

/* Clips a slice that meets the window, and marks the edges it lost as open, in `fields`. */
void window_clip(struct ev_window window, struct ev *slice, struct buf *fields);

#endif
