/* Exact time: whole picoseconds, wide enough that no sum or difference of times overflows. */
#ifndef EV_TIME_H
#define EV_TIME_H

#include "base/number.h"

typedef int128 ev_time;

#define EV_NS ((ev_time)1000)
#define EV_US (1000 * EV_NS)
#define EV_MS (1000 * EV_US)
#define EV_SECOND (1000 * EV_MS)

/* What a stream can hold. */
#define EV_TIME_MIN (INT64_MIN * EV_NS)
#define EV_TIME_MAX (INT64_MAX * EV_NS + 999)

struct ev_span {
	uint64_t ns;
	uint32_t ps;
};

/* For 0 up to EV_TIME_MAX - EV_TIME_MIN. Long division spares a slow 128-bit one. */
static inline struct ev_span
ev_span_of(ev_time span)
{
	if (span <= UINT64_MAX)
		return (struct ev_span){(uint64_t)span / 1000, (uint32_t)((uint64_t)span % 1000)};

	uint64_t high = (uint64_t)(span >> 32);
	uint64_t low = high % 1000 << 32 | (uint32_t)span;
	return (struct ev_span){(high / 1000 << 32) + low / 1000, (uint32_t)(low % 1000)};
}

int64_t ev_round_far_ns(ev_time time);

/* The nearest nanosecond of a time in range. Round a slice's edges with it, not its duration. */
static inline int64_t
ev_round_ns(ev_time time)
{
	return time >> 63 ? ev_round_far_ns(time) : (int64_t)(((uint64_t)time + 500) / 1000);
}

/* These write a time or a duration as an exact decimal, and need NUMBER_SIZE of room. */
ALWAYS_INLINE char *
put_nanoseconds(char *to, ev_time time)
{
	struct ev_span span = ev_span_of(time < 0 ? -time : time);

	*to = '-';
	return put_fraction(put_uint(to + (time < 0), span.ns), span.ps, 0);
}

ALWAYS_INLINE char *
put_microseconds(char *to, ev_time time)
{
	struct ev_span span = ev_span_of(time < 0 ? -time : time);

	*to = '-';
	to = put_uint(to + (time < 0), span.ns / 1000);
	return put_fraction(to, (uint32_t)(span.ns % 1000), span.ps);
}

/* Exact, in the largest unit that suits it, as ev_parse_duration() reads it: "1.5ms". */
char *put_duration(char *to, ev_time time);

/* A signed number and a unit: ps, ns, us, ms, s, m or h. Only 0 needs no unit. */
MUST_USE bool ev_parse_duration(struct str s, ev_time *duration);

#endif
