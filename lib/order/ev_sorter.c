#include "order/ev_sorter.h"

#include "ev/store.h"

/* The major key is the nanosecond. The minor key has these parts, from the top. */
#define PICOSECOND_SHIFT 118
#define RANK_SHIFT 116
#define SHORTNESS_SHIFT 42

#define LONGEST (((uint128)1 << (RANK_SHIFT - SHORTNESS_SHIFT)) - 1)
#define SERIAL_MASK ((1ULL << SHORTNESS_SHIFT) - 1)

static unsigned
rank_of(enum ev_kind kind)
{
	if (kind == EV_SLICE)
		return 2;
	if (kind == EV_BEGIN || kind == EV_END)
		return 1;
	return ev_is_timed(kind) ? 3 : 0;
}

void
sorter_add_ev(struct sorter *sorter, const struct ev *ev, uint64_t serial)
{
	struct sort_key key = sort_key_of_time(ev_is_timed(ev->kind) ? ev->time : EV_TIME_MIN, 0);
	uint128 minor = (uint128)key.minor[0] << PICOSECOND_SHIFT |
	    (uint128)rank_of(ev->kind) << RANK_SHIFT |
	    (LONGEST - (uint128)ev->duration) << SHORTNESS_SHIFT | (serial & SERIAL_MASK);

	key.minor[0] = (uint64_t)(minor >> 64);
	key.minor[1] = (uint64_t)minor;

	char *to = sorter_add(sorter, key, ev_packed_size(ev));

	if (to)
		put_packed_ev(to, ev);
}

bool
sorter_next_ev(struct sorter *sorter, struct ev *ev, uint64_t *serial)
{
	struct sort_key key;
	struct str record;

	if (!sorter_next(sorter, &key, &record))
		return false;

	uint128 minor = (uint128)key.minor[0] << 64 | key.minor[1];
	ev_unpack(record, ev);
	ev->time =
	    ev_is_timed(ev->kind) ? key.major * EV_NS + (ev_time)(minor >> PICOSECOND_SHIFT) : 0;
	ev->duration = (ev_time)(LONGEST - (minor >> SHORTNESS_SHIFT & LONGEST));
	*serial = key.minor[1] & SERIAL_MASK;
	return true;
}

void
sorter_queue_ev(struct sorter *sorter, const struct ev *ev, uint64_t place)
{
	ev_time times[] = {ev->time, ev->duration};
	char *to = sorter_add(
	    sorter, (struct sort_key){.major = (int64_t)place}, sizeof times + ev_packed_size(ev));

	if (to)
		put_packed_ev(put_bytes(to, times, sizeof times), ev);
}

bool
sorter_next_queued(struct sorter *sorter, struct ev *ev)
{
	ev_time times[2];
	struct sort_key key;
	struct str record;

	if (!sorter_next(sorter, &key, &record))
		return false;
	memcpy(times, record.ptr, sizeof times);
	ev_unpack(str_after(record, sizeof times), ev);
	ev->time = times[0];
	ev->duration = times[1];
	return true;
}
