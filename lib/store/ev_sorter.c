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
