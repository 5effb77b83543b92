/* Times as JSON formats write them. */
#ifndef EV_MICROSECONDS_H
#define EV_MICROSECONDS_H

#include "base/scan.h"
#include "ev/time.h"

#define PLACES_OF_MICROSECONDS 6

static inline scan_block
find_other_than_digit(scan_block block)
{
	return (block < '0') | (block > '9');
}

/* The value of eight digits, given as values 0 to 9 with the first in the low byte. */
static inline uint64_t
value_of_eight_digits(uint64_t digits)
{
	digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
	digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
	return (digits * 10000 + (digits >> 32)) & 0xffffffff;
}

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
	size_t whole = scan(s.ptr, s.len, find_other_than_digit);
	size_t places = whole < s.len ? s.len - whole - 1 : 0;
	const char *point = s.ptr + whole;

	if (!whole || whole > 16 ||
	    (whole < s.len &&
		(*point != '.' || scan(point + 1, places, find_other_than_digit) < places)))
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
