/* Times as JSON formats write them. */
#ifndef EV_MICROSECONDS_H
#define EV_MICROSECONDS_H

#include "base/scan.h"
#include "ev/time.h"

#define PLACES_OF_MICROSECONDS 6

/* The first 1 to 8 digits of a string that has slack, as values in the high bytes. */
static inline uint64_t
load_digits(const char *from, size_t count)
{
	return (load_u64(from) & ~(uint64_t)EIGHT_ZEROS) << 8 * (8 - count);
}

/* What parse_scaled() gives, but quickly for the usual spelling. The string needs slack. */
MUST_USE ALWAYS_INLINE bool
parse_microseconds(struct str s, ev_time *time)
{
	size_t whole = scan(s.ptr, s.len, find_non_digit);
	size_t places = whole < s.len ? s.len - whole - 1 : 0;
	const char *point = s.ptr + whole;

	if (!whole || whole > 16 ||
	    (whole < s.len && (*point != '.' || scan(point + 1, places, find_non_digit) < places)))
		return parse_scaled(s, PLACES_OF_MICROSECONDS, time);

	uint64_t us = value_of_eight_digits(load_digits(s.ptr, whole > 8 ? whole - 8 : whole));
	if (whole > 8)
		us = us * 100000000 + value_of_eight_digits(load_digits(point - 8, 8));

	size_t kept = MIN(places, 8);
	uint64_t fraction = kept ? load_digits(point + 1, kept) >> 8 * (8 - kept) : 0;
	*time = us * EV_US + (value_of_eight_digits(fraction) + 50) / 100;
	return true;
}

#endif
