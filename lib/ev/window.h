/*
 * The stretch of time that a stream was cut to. It travels as a fact named "window", so that a
 * share of the time is still a share of the window once the events at its edges are gone.
 */
#ifndef EV_WINDOW_H
#define EV_WINDOW_H

#include "ev/ev.h"

/* It holds its start and not its end. */
struct ev_window {
	ev_time start, end;
};

/* Nothing is in it, and its hull with another is that other. */
#define EV_NO_WINDOW ((struct ev_window){EV_TIME_MAX, EV_TIME_MIN})

#define WINDOW_OF_ALL_TIME ((struct ev_window){EV_TIME_MIN - 1, EV_TIME_MAX + 1})

static inline bool
window_is_bounded(struct ev_window window)
{
	return window.start >= EV_TIME_MIN || window.end <= EV_TIME_MAX;
}

static inline bool
ev_window_exists(struct ev_window window)
{
	return window.start <= window.end;
}

static inline struct ev_window
ev_window_hull(struct ev_window a, struct ev_window b)
{
	return (struct ev_window){MIN(a.start, b.start), MAX(a.end, b.end)};
}

/* Widens a window to hold an event, if that has a time. */
static inline void
ev_window_include(struct ev_window *window, const struct ev *ev)
{
	if (ev_is_timed(ev->kind))
		*window = ev_window_hull(*window, (struct ev_window){ev->time, ev_end_time(ev)});
}

/* False unless the event is such a fact, with a start and an end that is no earlier. */
MUST_USE bool ev_window_of(const struct ev *ev, struct ev_window *window);

/* The fact for a window, with no process. Its fields are the contents of `fields`. */
struct ev ev_window_fact(struct ev_window window, struct buf *fields);

/* For when `shift` is added to all times: mends a window or a clock, with fields in `store`. */
void ev_shift_fact(struct ev *fact, ev_time shift, struct buf *store);

/* Whether an event is a clock fact that gives the Unix time of time 0. */
MUST_USE bool ev_epoch_of(const struct ev *ev, ev_time *epoch);

/* Adds an argument in nanoseconds, unless the time is out of range. */
void ev_add_time(struct buf *fields, struct text key, ev_time time);

#endif
