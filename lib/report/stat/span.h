/* The time from a stream's earliest event to the end of its latest. */
#ifndef REPORT_STAT_SPAN_H
#define REPORT_STAT_SPAN_H

#include "ev/ev.h"

struct span {
	ev_time start, end; /* both 0 until an event is seen */
	bool seen;
};

static inline void
span_include(struct span *span, const struct ev *ev)
{
	if (!ev_is_timed(ev->kind))
		return;
	span->start = span->seen ? MIN(span->start, ev->time) : ev->time;
	span->end = span->seen ? MAX(span->end, ev_end_time(ev)) : ev_end_time(ev);
	span->seen = true;
}

#endif
