#include "ev/window.h"

#include "ev/args.h"
#include "ev/fields.h"

static bool
is_in_range(ev_time time)
{
	return time >= EV_TIME_MIN && time <= EV_TIME_MAX;
}

static ev_time
clamp(ev_time time)
{
	return MAX(EV_TIME_MIN, MIN(time, EV_TIME_MAX));
}

static bool
find_time(const struct ev *ev, struct text key, ev_time *time)
{
	return parse_scaled(text_str(ev_find_field(ev->fields, key)), 3, time) &&
	    is_in_range(*time);
}

void
ev_add_time(struct buf *fields, struct text key, ev_time time)
{
	char *to = is_in_range(time) ? ev_start_arg(fields, key, NUMBER_SIZE) : NULL;

	if (to)
		buf_commit(fields, put_nanoseconds(to, time));
}

bool
ev_window_of(const struct ev *ev, struct ev_window *window)
{
	return ev->kind == EV_FACT && text_equal(ev->name, TEXT("window")) &&
	    find_time(ev, TEXT("start"), &window->start) &&
	    find_time(ev, TEXT("end"), &window->end) && ev_window_exists(*window);
}

struct ev
ev_window_fact(struct ev_window window, struct buf *fields)
{
	fields->len = 0;
	ev_add_time(fields, TEXT("start"), clamp(window.start));
	ev_add_time(fields, TEXT("end"), clamp(window.end));
	return (struct ev){.kind = EV_FACT, .name = TEXT("window"), .fields = text_in(fields)};
}

bool
ev_epoch_of(const struct ev *ev, ev_time *epoch)
{
	return ev->kind == EV_FACT && text_equal(ev->name, TEXT("clock")) &&
	    find_time(ev, TEXT("epoch"), epoch);
}

void
ev_shift_fact(struct ev *fact, ev_time shift, struct buf *store)
{
	struct ev_window window;
	ev_time epoch;

	if (shift && ev_window_of(fact, &window)) {
		window = (struct ev_window){window.start + shift, window.end + shift};
		fact->fields = ev_window_fact(window, store).fields;
	} else if (shift && ev_epoch_of(fact, &epoch)) {
		store->len = 0;
		ev_add_fields_except(store, fact->fields, TEXT("epoch"));
		ev_add_time(store, TEXT("epoch"), epoch - shift);
		fact->fields = text_in(store);
	}
}
