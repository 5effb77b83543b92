#include "store/ev_sorter.h"

#include "ev/store.h"

void
sorter_add_ev_at(struct sorter *sorter, struct sort_key key, const struct ev *ev)
{
	char *to = sorter_add(sorter, key, ev_packed_size(ev));

	if (to)
		put_packed_ev(to, ev);
}

FLATTEN void
sorter_add_ev(struct sorter *sorter, const struct ev *ev, uint64_t serial)
{
	sorter_add_ev_at(sorter, event_key(ev, serial), ev);
}

bool
sorter_next_ev(struct sorter *sorter, struct ev *ev, uint64_t *serial)
{
	struct sort_key key;
	struct str record;

	if (!sorter_next(sorter, &key, &record))
		return false;

	struct event_place place = event_place_of(key);
	ev_unpack(record, ev);
	ev->time = place.time;
	ev->duration = ev->kind == EV_SLICE ? place.duration : 0;
	*serial = place.serial;
	return true;
}

void
sorter_add_whole_ev(struct sorter *sorter, struct sort_key key, const struct ev *ev)
{
	ev_time times[] = {ev->time, ev->duration};
	char *to = sorter_add(sorter, key, sizeof times + ev_packed_size(ev));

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
