/*
 * The order of events. P, T and M come first. The rest go by time; at one time B and E come first,
 * then X from the longest, then all others. What still ties goes by serial number.
 */
#ifndef STORE_EVENT_KEY_H
#define STORE_EVENT_KEY_H

#include "ev/ev.h"
#include "store/sorter.h"

/* The major key is a time without its lowest bits. The minor key has these parts, from the top. */
enum { KEY_LOW_BITS = 10, KEY_RANK_BITS = 2, KEY_SHORTNESS_BITS = 74, KEY_SERIAL_BITS = 42 };

#define KEY_MASK(bits) (((uint128)1 << (bits)) - 1)

enum event_rank { RANK_UNTIMED, RANK_EDGE, RANK_SLICE, RANK_POINT };

/* All that a key holds. */
struct event_place {
	ev_time time, duration;
	enum event_rank rank;
	uint64_t serial;
};

/* For any record that goes by a time in range, and then by a number. */
static inline struct sort_key
sort_key_of_time(ev_time time, uint64_t tie)
{
	return (struct sort_key){(int64_t)(time >> KEY_LOW_BITS),
	    {(uint64_t)((uint128)time & KEY_MASK(KEY_LOW_BITS)), tie}};
}

static inline ev_time
time_of_sort_key(struct sort_key key)
{
	return (ev_time)((uint128)key.major << KEY_LOW_BITS | key.minor[0]);
}

static inline enum event_rank
event_rank_of(enum ev_kind kind)
{
	if (kind == EV_SLICE)
		return RANK_SLICE;
	if (kind == EV_BEGIN || kind == EV_END)
		return RANK_EDGE;
	return ev_is_timed(kind) ? RANK_POINT : RANK_UNTIMED;
}

/* The event's time must be in range. */
ALWAYS_INLINE struct sort_key
event_key(const struct ev *ev, uint64_t serial)
{
	enum event_rank rank = event_rank_of(ev->kind);
	struct sort_key key = sort_key_of_time(rank == RANK_UNTIMED ? EV_TIME_MIN : ev->time, 0);
	uint128 minor = key.minor[0] << KEY_RANK_BITS | rank;

	minor =
	    minor << KEY_SHORTNESS_BITS | (~(uint128)ev->duration & KEY_MASK(KEY_SHORTNESS_BITS));
	minor = minor << KEY_SERIAL_BITS | (serial & KEY_MASK(KEY_SERIAL_BITS));
	return (struct sort_key){key.major, {(uint64_t)(minor >> 64), (uint64_t)minor}};
}

ALWAYS_INLINE struct event_place
event_place_of(struct sort_key key)
{
	uint128 minor = (uint128)key.minor[0] << 64 | key.minor[1];
	uint128 shortness = minor >> KEY_SERIAL_BITS;
	uint64_t top = (uint64_t)(shortness >> KEY_SHORTNESS_BITS);
	enum event_rank rank = (enum event_rank)(top & KEY_MASK(KEY_RANK_BITS));

	key.minor[0] = top >> KEY_RANK_BITS;
	return (struct event_place){rank == RANK_UNTIMED ? 0 : time_of_sort_key(key),
	    (ev_time)(~shortness & KEY_MASK(KEY_SHORTNESS_BITS)), rank,
	    (uint64_t)(minor & KEY_MASK(KEY_SERIAL_BITS))};
}

#endif
