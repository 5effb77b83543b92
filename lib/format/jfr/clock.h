/* A chunk's ticks, as times since the first chunk began. They are whole nanoseconds. */
#ifndef FORMAT_JFR_CLOCK_H
#define FORMAT_JFR_CLOCK_H

#include "ev/time.h"
#include "format/jfr/metadata.h"

#define JFR_NS_PER_SECOND 1000000000

struct jfr_clock {
	ev_time start;
	uint64_t start_ticks;
	int64_t ticks_per_second; /* above 0 */
};

static inline ev_time
jfr_span(const struct jfr_clock *clock, int64_t ticks)
{
	return clock->ticks_per_second == JFR_NS_PER_SECOND
	    ? ticks * EV_NS
	    : (int128)ticks * JFR_NS_PER_SECOND / clock->ticks_per_second * EV_NS;
}

/* In the unit of a field that is a JFR_SPAN. */
static inline ev_time
jfr_span_in(const struct jfr_clock *clock, const struct jfr_field *field, int64_t number)
{
	return field->unit_ns ? number * EV_NS * field->unit_ns : jfr_span(clock, number);
}

static inline ev_time
jfr_time(const struct jfr_clock *clock, uint64_t ticks)
{
	return clock->start + jfr_span(clock, (int64_t)(ticks - clock->start_ticks));
}

#endif
