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
	ev_add_fields_except(fields, slice->fields, TEXT("@open"));
	ev_add_open(fields, (enum ev_open)((int)ev_open_of(&attrs) | lost));
	slice->fields = text_in(fields);
	slice->time = MAX(slice->time, window.start);
	slice->duration = MIN(end, window.end) - slice->time;
}
