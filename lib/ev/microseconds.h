/* Times as JSON formats write them. */
#ifndef EV_MICROSECONDS_H
#define EV_MICROSECONDS_H

#include "base/decimal.h"
#include "ev/time.h"

#define PLACES_OF_MICROSECONDS 6

/* What parse_scaled() gives, but quickly. The string lies in JSON, so some mark comes after it. */
MUST_USE ALWAYS_INLINE bool
parse_microseconds(struct str s, ev_time *time)
{
	return (s.len && take_decimal(s.ptr, PLACES_OF_MICROSECONDS, time) == s.ptr + s.len) ||
	    parse_scaled(s, PLACES_OF_MICROSECONDS, time);
}

#endif
