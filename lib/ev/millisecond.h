/*
 * Most times that a writer spells start with the same whole milliseconds as the one before. Their
 * digits are kept, and the rest fits in 32 bits, which are quick to divide.
 */
#ifndef EV_MILLISECOND_H
#define EV_MILLISECOND_H

#include "base/scan.h"
#include "ev/time.h"

/* Starts as zero. */
struct millisecond {
	ev_time start;
	uint64_t span;
	size_t digit_count;
	char digits[NUMBER_SIZE];
};

/* Writes a time's whole microseconds, and sets *ps to the rest. NULL below a millisecond. */
ALWAYS_INLINE char *
put_whole_microseconds(struct millisecond *latest, char *to, ev_time time, uint32_t *ps)
{
	if (__builtin_expect((uint128)(time - latest->start) >= latest->span, 0)) {
		if (time < EV_MS)
			return NULL;

		uint64_t count = ev_span_of(time).ns / 1000000;
		latest->start = count * EV_MS;
		latest->span = EV_MS;
		latest->digit_count = (size_t)(put_uint(latest->digits, count) - latest->digits);
	}

	uint32_t rest = (uint32_t)(time - latest->start);
	size_t digit_count = latest->digit_count;
	memcpy(to, latest->digits, SCAN_WIDTH);
	*ps = rest % 1000000;
	return put_triple(to + digit_count, rest / 1000000);
}

/* The same for a writer whose times are all whole nanoseconds, and given as those. */
ALWAYS_INLINE char *
put_whole_nanoseconds(struct millisecond *latest, char *to, uint64_t ns)
{
	if (__builtin_expect(ns - (uint64_t)latest->start >= latest->span, 0)) {
		if (ns < 1000000)
			return put_uint(to, ns);
		latest->start = ns - ns % 1000000;
		latest->span = 1000000;
		latest->digit_count =
		    (size_t)(put_uint(latest->digits, ns / 1000000) - latest->digits);
	}

	uint32_t rest = (uint32_t)(ns - (uint64_t)latest->start);
	size_t digit_count = latest->digit_count;
	memcpy(to, latest->digits, SCAN_WIDTH);
	return put_triple(put_triple(to + digit_count, rest / 1000), rest % 1000);
}

#endif
