/* A time or a duration in the 10 bytes that one in range needs, for records that spill. */
#ifndef STORE_SHORT_TIME_H
#define STORE_SHORT_TIME_H

#include "ev/time.h"

struct short_time {
	uint64_t low;
	int16_t high;
} __attribute__((packed));

static inline struct short_time
shorten_time(ev_time time)
{
	return (struct short_time){(uint64_t)time, (int16_t)(time >> 64)};
}

static inline ev_time
whole_time(struct short_time time)
{
	return (ev_time)((uint128)(ev_time)time.high << 64 | time.low);
}

#endif
