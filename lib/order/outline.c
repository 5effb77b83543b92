#include "order/outline.h"

#include "ev/fields.h"
#include "order/order.h"

bool
outline_open(struct outline *outline, struct outline_options options, struct nest_visitor *visitor,
    struct diag *diag)
{
	enum order_pairing pairing = options.async ? PAIR_ASYNC_TOO : PAIR_BEGINS;

	*outline = (struct outline){
	    .order = order_open(pairing, options.budget, nester_open(visitor, diag), diag),
	    .options = options,
	    .tracks = ev_tracks_new(diag),
	    .unsorted = buf_new(diag),
	    .fields = buf_new(diag)};
	return outline->order != NULL;
}

/* A begin with no end lasts as long as its track does, whatever is on it. */
static void
note_time(struct outline *outline, const struct ev *ev)
{
	const struct ev_track *track = ev_tracks_find(&outline->tracks, ev, 0);
	ev_time *latest = track ? BUF_SLOT(&outline->unsorted, ev_time, track->index) : NULL;

	if (latest)
		*latest = MAX(*latest, ev_end_time(ev) - EV_TIME_MIN);
}

void
outline_add(
    struct outline *outline, const struct ev *ev, const struct ev_attrs *attrs, uint32_t number)
{
	char name[1 + sizeof number + SCAN_SLACK] = "\t";
	struct ev bare = *ev;

	if (!ev->duration) {
		note_time(outline, ev);
		return;
	}
	memcpy(name + 1, &number, sizeof number);
	bare.name = (struct text){name, 1 + sizeof number};
	outline->fields.len = 0;
	ev_add_attr(&outline->fields, TEXT("lane"), attrs->lane);
	bare.fields = text_in(&outline->fields);
	ev_put(outline->order, &bare);
}

void
outline_put(struct outline *outline, const struct ev *ev)
{
	bool async_edge = ev_is_async(ev->kind) && ev->kind != EV_ASYNC_INSTANT;

	if (ev->kind == EV_BEGIN || ev->kind == EV_END || (async_edge && outline->options.async)) {
		struct ev edge = *ev;

		if (!outline->options.keep_arguments)
			edge.fields = ev_attrs_only(&outline->fields, ev->fields);
		ev_put(outline->order, &edge);
	} else if (ev_is_timed(ev->kind)) {
		note_time(outline, ev);
	} else if (ev->kind != EV_FACT) {
		ev_put(outline->order, ev);
	}
}

void
outline_end(struct outline *outline)
{
	for (size_t i = 0; i < BUF_COUNT(&outline->unsorted, ev_time); i++) {
		const struct ev_track *track = table_at(&outline->tracks.tracks, i);

		ev_put(outline->order,
		    &(struct ev){.kind = EV_INSTANT,
			.time = BUF_ITEMS(&outline->unsorted, ev_time)[i] + EV_TIME_MIN,
			.process = track->process->id,
			.track = track->id});
	}
	ev_tracks_free(&outline->tracks);
	buf_free(&outline->unsorted);
	buf_free(&outline->fields);
	outline->order->end(outline->order);
}
