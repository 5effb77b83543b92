#include "filter/cut/window.h"

#include "ev/args.h"

void
window_clip(struct ev_window window, struct ev *slice, struct buf *fields)
{
	ev_time end = ev_end_time(slice);
	int lost =
	    (slice->time < window.start ? EV_OPEN_START : 0) | (end > window.end ? EV_OPEN_END : 0);
	struct ev_attrs attrs;

	if (!lost)
		return;
	ev_attrs_of(slice, &attrs);
	fields->len = 0;
	for (struct ev_field field; ev_next_field(&slice->fields, &field);) {
		/* Nothing says how much of the waiting lay in the window. */
		if (!text_equal(field.key, TEXT("@open")) && !text_equal(field.key, TEXT("@waits")))
			ev_add_field(fields, &field);
	}
	ev_add_open(fields, (enum ev_open)((int)ev_open_of(&attrs) | lost));
	slice->fields = text_in(fields);
	slice->time = MAX(slice->time, window.start);
	slice->duration = MIN(end, window.end) - slice->time;
}
