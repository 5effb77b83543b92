#include <stdlib.h>

#include "ev/args.h"
#include "ev/fields.h"
#include "order/nester.h"

struct lanes {
	struct nest_visitor visitor;
	struct ev_sink *next;
	struct buf fields;
};

static void
other(struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev)
{
	struct lanes *lanes = (struct lanes *)visitor;
	struct ev moved = *ev;

	if (track && track->lane) {
		lanes->fields.len = 0;
		ev_add_fields_except(&lanes->fields, ev->fields, TEXT("@lane"));
		ev_add_attr_uint(&lanes->fields, TEXT("lane"), track->lane);
		moved.fields = text_in(&lanes->fields);
	}
	ev_put(lanes->next, &moved);
}

static void
enter(struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	(void)slice;
	(void)parent;
	other(visitor, track, ev);
}

static void
end(struct nest_visitor *visitor, const struct ev_tracks *tracks)
{
	struct lanes *lanes = (struct lanes *)visitor;

	(void)tracks;
	lanes->next->end(lanes->next);
	buf_free(&lanes->fields);
	free(lanes);
}

struct ev_sink *
lanes_open(struct ev_sink *next, struct diag *diag)
{
	struct lanes *lanes = ev_filter_allocate(sizeof *lanes, next, diag);

	if (!lanes)
		return NULL;
	*lanes = (struct lanes){{.enter = enter, .other = other, .end = end}, next, buf_new(diag)};
	return nester_open(&lanes->visitor, diag);
}
