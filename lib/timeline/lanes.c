/* The nester as a filter. A slice's excerpt is all of it. */
#include <stdlib.h>

#include "ev/fields.h"
#include "ev/store.h"
#include "timeline/nester.h"

struct lanes {
	struct nest_visitor visitor;
	struct ev_sink *next;
	struct buf scratch;
	size_t *depth;
	struct buf open; /* size_t by track: how many of its slices are under way */
};

static void
note(struct nest_visitor *visitor, const struct ev *ev)
{
	if (!ev_is_timed(ev->kind))
		ev_put(((struct lanes *)visitor)->next, ev);
}

static struct str
excerpt(struct nest_visitor *visitor, const struct ev *slice)
{
	struct buf *packed = &((struct lanes *)visitor)->scratch;

	packed->len = 0;

	char *to = buf_room(packed, ev_packed_size(slice));
	return to ? str_between(to, put_packed_ev(to, slice)) : (struct str){0};
}

static void
point(struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev)
{
	struct lanes *lanes = (struct lanes *)visitor;
	size_t *open = lanes->depth ? BUF_SLOT(&lanes->open, size_t, track->index) : NULL;
	struct ev moved = *ev;

	if (open) {
		*open += ev->kind == EV_SLICE;
		*lanes->depth = *open ? *open - 1 : 0;
	}
	if (track->lane) {
		lanes->scratch.len = 0;
		ev_add_fields_except(&lanes->scratch, ev->fields, TEXT("@lane"));
		ev_add_attr_uint(&lanes->scratch, TEXT("lane"), track->lane);
		moved.fields = text_in(&lanes->scratch);
	}
	ev_put(lanes->next, &moved);
}

static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str packed,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct ev ev;

	(void)parent;
	ev_unpack(packed, &ev);
	ev.time = slice->start;
	ev.duration = slice->end - slice->start;
	point(visitor, track, &ev);
}

static void
leave(struct nest_visitor *visitor, const struct ev_track *track, const struct nest_slice *slice)
{
	size_t *open = BUF_SLOT(&((struct lanes *)visitor)->open, size_t, track->index);

	(void)slice;
	if (open)
		--*open;
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct lanes *lanes = (struct lanes *)visitor;

	(void)tracks;
	lanes->next->end(lanes->next);
	BUFS_FREE(&lanes->scratch, &lanes->open);
	free(lanes);
}

struct ev_sink *
lanes_open(size_t *depth, struct ev_sink *next, struct diag *diag)
{
	struct lanes *lanes = ev_filter_allocate(sizeof *lanes, next, diag);

	if (!lanes)
		return NULL;
	*lanes = (struct lanes){{note, excerpt, enter, depth ? leave : NULL, point, end}, next,
	    buf_new(diag), .open = buf_new(diag)};
	lanes->depth = depth;
	return nester_open(PAIR_BEGINS, &lanes->visitor, diag);
}
