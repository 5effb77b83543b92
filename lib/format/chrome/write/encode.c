#include <stdlib.h>

#include "format/chrome/chrome.h"
#include "format/chrome/write/encoder.h"
#include "stacks/flame_chart.h"
#include "timeline/nester.h"

static inline struct ids
ids_of(struct encoder *encoder, const struct ev_track *track)
{
	struct recent_track *recent = &encoder->recent_tracks[track->index % RECENT_IDS];

	if (recent->track != track) {
		recent->track = track;
		recent->ids.pid = chrome_pid(encoder, track->process);
		recent->ids.tid = chrome_tid(encoder, track);
	}
	return recent->ids;
}

static struct edges *
edges_of(struct encoder *encoder, struct thread *thread)
{
	if (!thread->edges) {
		struct edges *edges = BUF_NEW(&encoder->edges, struct edges);

		if (!edges)
			return NULL;
		*edges = edges_new(encoder->out->diag);
		thread->edges = (uint32_t)BUF_COUNT(&encoder->edges, struct edges);
	}
	return BUF_ITEMS(&encoder->edges, struct edges) + thread->edges - 1;
}

/* An async end gets its begin's name and category, as an E does. */
static NOINLINE void
follow_async(struct encoder *encoder, const struct ev *ev, struct caption *caption)
{
	struct ev begin = ev_new(ev->kind, TEXT(""), TEXT(""), ev->name);
	struct ev_attrs attrs;

	ev_attrs_of(ev, &attrs);

	struct buf *stack = ev_asyncs_stack(&encoder->asyncs, ev, &attrs);
	if (stack && ev->kind == EV_ASYNC_BEGIN) {
		begin.fields = attrs.cat;
		ev_stack_push(stack, &begin, 0);
	} else if (stack) {
		if (ev_stack_close(stack, ev, &begin, NULL))
			*caption = (struct caption){begin.name, begin.fields};
		ev_asyncs_release(&encoder->asyncs, stack);
	}
}

/* Sets the category and the fields, and returns the lane. A category nearly always comes first. */
static inline uint32_t
take_attrs(const struct ev *ev, struct chrome_event *event)
{
	const struct str start = STR("\t@cat=");
	struct text rest = ev->fields;
	struct text category = {0};
	struct ev_attrs attrs;

	if (str_starts(text_str(rest), start)) {
		rest = text_after(rest, start.len);
		category = (struct text){rest.ptr, scan(rest.ptr, rest.len, find_tab)};
		rest = text_after(rest, category.len);
	}
	event->fields = rest;
	event->caption.category = category;
	event->may_have_attrs = scan(rest.ptr, rest.len, find_at) < rest.len;
	if (!event->may_have_attrs)
		return 0;
	ev_attrs_of(ev, &attrs);
	event->caption.category = attrs.cat;
	return ev_lane(attrs.lane);
}

static inline const struct ev_track *
track_of(struct encoder *encoder, const struct ev *ev, uint32_t lane)
{
	struct ev_track *track = ev_tracks_find(&encoder->tracks, ev, lane);

	if (track && encoder->depth >= TIER_DEPTH && (ev->kind == EV_SLICE || ev_is_flow(ev->kind)))
		return chrome_find_tier(encoder, track, encoder->depth / TIER_DEPTH * TIER_DEPTH);
	return track;
}

/*
 * The step that must see every timed event in order. It writes the metadata that has to come first.
 * False if the event is left out. An end's caption lasts until the next call.
 */
static inline bool
prepare(struct encoder *encoder, const struct ev *ev, struct chrome_event *event)
{
	const struct ev_track *track = track_of(encoder, ev, take_attrs(ev, event));
	struct thread *thread =
	    track ? BUF_SLOT(&encoder->threads, struct thread, track->index) : NULL;
	struct edges *edges;

	if (!thread || !ev_check_time(ev, encoder->out->diag))
		return false;
	event->ids = ids_of(encoder, track);
	chrome_fit_time(encoder, event->ids, ev->time);
	event->ev = ev;
	event->base = encoder->base;
	event->caption.name = ev->name;
	event->is_first = chrome_is_first_line(encoder);
	if (ev->kind == EV_SLICE)
		nesting_check(&encoder->nesting, &thread->latest_slice, ev);
	else if ((ev->kind == EV_BEGIN || ev->kind == EV_END) &&
	    (edges = edges_of(encoder, thread)))
		edges_follow(edges, ev, &event->caption);
	else if (ev->kind == EV_ASYNC_BEGIN || ev->kind == EV_ASYNC_END)
		follow_async(encoder, ev, &event->caption);
	else if (ev_is_flow(ev->kind))
		event->flow =
		    flow_ids_number(&encoder->flow_ids, ev, ev_find_attr(ev->fields, TEXT("@id")));
	return true;
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct encoder *encoder = (struct encoder *)sink;
	struct chrome_event event;

	if (ev->kind == EV_FACT) {
		chrome_write_fact(encoder, ev);
	} else if (!ev_is_timed(ev->kind)) {
		chrome_write_name(encoder, ev);
	} else if (prepare(encoder, ev, &event)) {
		chrome_spell(&encoder->speller, &event);
		output_tick(encoder->out);
	}
}

static void
free_encoder(struct encoder *encoder)
{
	for (size_t i = 0; i < BUF_COUNT(&encoder->edges, struct edges); i++)
		buf_free(&BUF_ITEMS(&encoder->edges, struct edges)[i].begins);
	buf_free(&encoder->edges);
	buf_free(&encoder->threads);
	ev_tracks_free(&encoder->tracks);
	ev_numbering_free(&encoder->numbering);
	ev_asyncs_free(&encoder->asyncs);
	flow_ids_free(&encoder->flow_ids);
	speller_free(&encoder->speller);
	buf_free(&encoder->nesting.slices);
	buf_free(&encoder->scratch);
	free(encoder);
}

static void
end(struct ev_sink *sink)
{
	struct encoder *encoder = (struct encoder *)sink;

	chrome_write_late_names(encoder);
	chrome_order_tracks(encoder);
	buf_add(
	    encoder->to, STR("],\"displayTimeUnit\":\"ns\",\"metadata\":{\"highres-ticks\":true"));
	if (encoder->out->diag->status != STATUS_OK)
		buf_add(encoder->to, STR(",\"incomplete\":true"));
	buf_add(encoder->to, STR("}}\n"));
	free_encoder(encoder);
}

static struct ev_sink *
open_streaming(struct output *out, bool is_sorted)
{
	struct diag *diag = out->diag;
	struct encoder *encoder = allocate(diag, sizeof *encoder);

	if (!encoder)
		return NULL;
	*encoder = (struct encoder){.sink = {put, end},
	    .out = out,
	    .is_sorted = is_sorted,
	    .to = &out->buf,
	    .tracks = ev_tracks_new(diag),
	    .numbering = ev_numbering_new(0, UINT32_MAX, diag),
	    .threads = buf_new(diag),
	    .edges = buf_new(diag),
	    .asyncs = ev_asyncs_new(diag),
	    .flow_ids = flow_ids_new(diag),
	    .nesting.slices = buf_new(diag),
	    .scratch = buf_new(diag)};
	speller_start(&encoder->speller, &out->buf);
	encoder->numbering.zero_is_pid = true;
	buf_add(&out->buf, STR("{\"traceEvents\":[\n"));
	return &encoder->sink;
}

struct ev_sink *
chrome_encoder_open(struct output *out, const void *given)
{
	const struct chrome_options *options = EV_OPTIONS(struct chrome_options, given);
	struct ev_sink *sink = open_streaming(out, !options->streams);
	struct encoder *encoder = (struct encoder *)sink;

	if (sink && !options->streams)
		sink = chrome_watch_times(
		    encoder, lanes_open(&encoder->depth, sink, out->diag), out->diag);
	return flame_chart_open(sink, out->diag);
}
