/* The time from a stream's earliest event to the end of its latest. Start with EV_NO_WINDOW. */
#ifndef REPORT_STAT_SPAN_H
#define REPORT_STAT_SPAN_H

#include "ev/window.h"

static inline void
span_include(struct ev_window *span, const struct ev *ev)
{
	if (ev_is_timed(ev->kind))
		*span = ev_window_hull(*span, (struct ev_window){ev->time, ev_end_time(ev)});
}

#endif
