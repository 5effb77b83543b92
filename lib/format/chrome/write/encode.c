#include <stdlib.h>

#include "ev/block.h"
#include "format/chrome/chrome.h"
#include "format/chrome/write/encoder.h"
#include "run/queue.h"
#include "stacks/flame_chart.h"
#include "timeline/nester.h"

static NOINLINE bool
add_edges(struct encoder *encoder, struct thread *thread)
{
	struct edges *edges = BUF_NEW(&encoder->edges, struct edges);

	if (!edges)
		return false;
	*edges = edges_new(encoder->out->diag);
	thread->edges = BUF_COUNT(&encoder->edges, struct edges) & INT32_MAX;
	return true;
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

/* Sets what follows from the event alone, and returns the lane. A category mostly comes first. */
ALWAYS_INLINE uint32_t
read_event(const struct ev *ev, struct chrome_event *event)
{
	struct text rest = ev->fields;
	struct text category = ev_take_leading_category(&rest);
	struct ev_attrs attrs;

	event->ev = ev;
	event->fields = rest;
	event->caption = (struct caption){ev->name, category};
	event->may_have_attrs = scan(rest.ptr, rest.len, find_at) < rest.len;
	if (!event->may_have_attrs)
		return 0;
	ev_attrs_of(ev, &attrs);
	event->caption.category = attrs.cat;
	return ev_lane(attrs.lane);
}

/* NULL without memory. */
static NOINLINE struct thread *
find_thread(struct encoder *encoder, const struct ev *ev, uint32_t lane)
{
	struct ev_track *own = ev_tracks_find(&encoder->tracks, ev, lane);
	const struct ev_track *track = own;

	if (own && encoder->depth >= TIER_DEPTH && (ev->kind == EV_SLICE || ev_is_flow(ev->kind)))
		track = chrome_find_tier(encoder, own, encoder->depth / TIER_DEPTH * TIER_DEPTH);

	struct thread *thread =
	    track ? BUF_SLOT(&encoder->threads, struct thread, track->index) : NULL;
	if (thread && !thread->has_ids) {
		thread->ids.pid = chrome_pid(encoder, track->process);
		thread->ids.tid = chrome_tid(encoder, track);
		thread->has_ids = true;
	}
	encoder->latest = lane || encoder->depth >= TIER_DEPTH ? NULL : thread;
	if (encoder->latest) {
		encoder->latest_process = track->process->id;
		encoder->latest_track = track->id;
	}
	return thread;
}

ALWAYS_INLINE struct thread *
thread_of(struct encoder *encoder, const struct ev *ev, uint32_t lane)
{
	if (encoder->latest && !lane && encoder->depth < TIER_DEPTH &&
	    text_equal(ev->track, encoder->latest_track) &&
	    text_equal(ev->process, encoder->latest_process))
		return encoder->latest;
	return find_thread(encoder, ev, lane);
}

/*
 * The step that must see the events in order. It writes any metadata that has to come first. `rest`
 * is what chrome_put_rest() gave for the event, or empty if that is yet to be done.
 */
ALWAYS_INLINE void
write_timed(struct encoder *encoder, struct chrome_event *event, uint32_t lane, struct str rest)
{
	const struct ev *ev = event->ev;
	struct speller *speller = &encoder->speller;
	struct thread *thread;

	if (!ev_check_time(ev, encoder->out->diag) || !(thread = thread_of(encoder, ev, lane)))
		return;
	if ((uint128)(ev->time - encoder->base) >= encoder->safe_span)
		chrome_fit_time(encoder, thread->ids, ev->time);
	if (ev->kind == EV_SLICE)
		nesting_check(&encoder->nesting, &thread->latest_slice, ev);
	else if ((ev->kind == EV_BEGIN || ev->kind == EV_END) &&
	    (thread->edges || add_edges(encoder, thread)))
		edges_follow(BUF_ITEMS(&encoder->edges, struct edges) + thread->edges - 1, ev,
		    &event->caption);
	else if (ev->kind == EV_ASYNC_BEGIN || ev->kind == EV_ASYNC_END)
		follow_async(encoder, ev, &event->caption);
	else if (ev_is_flow(ev->kind))
		event->flow =
		    flow_ids_number(&encoder->flow_ids, ev, ev_find_attr(ev->fields, TEXT("@id")));

	char *to = rest.len ? buf_room(speller->to, CHROME_FIXED_SIZE + rest.len)
			    : chrome_room(speller, event);
	if (!to)
		return;
	to = chrome_put_opening(speller, to, ev->kind, thread->ids);
	to = chrome_put_time(speller, to, ev->time - encoder->base);
	chrome_commit(speller,
	    rest.len ? put_padded(to, rest.ptr, rest.len) : chrome_put_rest(speller, to, event));
	output_tick(encoder->out);
}

ALWAYS_INLINE void
write_event(struct encoder *encoder, const struct ev *ev)
{
	struct chrome_event event;

	if (ev_is_timed(ev->kind)) {
		write_timed(encoder, &event, read_event(ev, &event), STR(""));
		return;
	}
	encoder->latest = NULL; /* since the threads may move */
	if (ev->kind == EV_FACT)
		chrome_write_fact(encoder, ev);
	else
		chrome_write_name(encoder, ev);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	write_event((struct encoder *)sink, ev);
}

/* For each event of a prepared block, in its scratch. Its result holds the rests, in order. */
struct prepared {
	uint32_t len; /* 0 if none was */
	uint32_t lane;
};

/* The rest of an X depends on no other event. One that takes a warning has to wait. */
static void
prepare(const struct ev_sink *sink, struct ev_block *block)
{
	struct speller speller = {0};

	(void)sink;
	speller_start(&speller, &block->result);
	block->scratch.len = 0;
	for (size_t i = 0; i < ev_block_count(block); i++) {
		struct prepared *prepared = BUF_NEW(&block->scratch, struct prepared);
		struct ev ev = ev_block_at(block, i);
		struct chrome_event event;

		if (!prepared)
			break;
		prepared->len = 0;
		if (ev.kind != EV_SLICE || ev_text_size(&ev) > MIB)
			continue;
		prepared->lane = read_event(&ev, &event);

		char *start = chrome_room(&speller, &event);
		char *end = start ? chrome_put_rest(&speller, start, &event) : NULL;
		if (start && !speller.writer.bad_texts)
			block->result.len += prepared->len = (uint32_t)(end - start);
		speller.writer.bad_texts = 0;
	}
	speller_free(&speller);
}

static void
take(struct ev_sink *sink, const struct ev_block *block)
{
	const struct prepared *prepared = BUF_ITEMS(&block->scratch, struct prepared);
	size_t prepared_count = BUF_COUNT(&block->scratch, struct prepared);
	struct encoder *encoder = (struct encoder *)sink;
	size_t at = 0;

	for (size_t i = 0; i < ev_block_count(block) && !encoder->out->diag->stopped; i++) {
		struct ev ev = ev_block_visit(block, i);
		struct chrome_event event;

		if (i >= prepared_count || !prepared[i].len) {
			write_event(encoder, &ev);
			continue;
		}
		event.ev = &ev;
		event.caption = (struct caption){ev.name}; /* of no further use */
		write_timed(encoder, &event, prepared[i].lane,
		    (struct str){block->result.data + at, prepared[i].len});
		at += prepared[i].len;
	}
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

	BUF_EACH (struct edges, edges, &encoder->edges)
		buf_free(&edges->begins);
	BUFS_FREE(&encoder->edges, &encoder->threads, &encoder->nesting.slices, &encoder->scratch);
	ev_tracks_free(&encoder->tracks);
	ev_numbering_free(&encoder->numbering);
	ev_asyncs_free(&encoder->asyncs);
	flow_ids_free(&encoder->flow_ids);
	speller_free(&encoder->speller);
	free(encoder);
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
	/* With one thread, spelling ahead would only add a copy. */
	encoder->sink.prepare = queue_threads(diag) > 1 ? prepare : NULL;
	encoder->sink.take = take;
	speller_start(&encoder->speller, &out->buf);
	encoder->numbering.zero_is_pid = true;
	buf_add(&out->buf, STR("{\"traceEvents\":[\n"));
	return &encoder->sink;
}

static void
watch(struct ev_sink *sink, const struct ev *ev)
{
	struct encoder *encoder = OWNER_OF(sink, struct encoder, watcher);

	if (!encoder->will_need_base)
		encoder->will_need_base = chrome_needs_base(ev->time);
	ev_put(encoder->sorter, ev);
}

static void
end_watching(struct ev_sink *sink)
{
	struct ev_sink *sorter = OWNER_OF(sink, struct encoder, watcher)->sorter;

	sorter->end(sorter);
}

struct ev_sink *
chrome_encoder_open(struct output *out, const void *given)
{
	const struct chrome_options *options = EV_OPTIONS(struct chrome_options, given);
	struct ev_sink *sink = open_streaming(out, !options->streams);
	struct encoder *encoder = (struct encoder *)sink;

	if (sink && !options->streams) {
		struct ev_sink *sorter = lanes_open(&encoder->depth, sink, out->diag);

		if (!sorter)
			return NULL;
		encoder->sorter = sorter;
		encoder->watcher = (struct ev_sink){watch, end_watching};
		sink = &encoder->watcher;
	}
	return flame_chart_open(sink, out->diag);
}
