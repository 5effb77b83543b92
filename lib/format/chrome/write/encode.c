#include <stdatomic.h>
#include <stdlib.h>

#include "ev/block.h"
#include "ev/quick_hash.h"
#include "format/chrome/chrome.h"
#include "format/chrome/write/encoder.h"
#include "run/queue.h"
#include "stacks/flame_chart.h"
#include "timeline/nester.h"

#define USUAL_JSON_SIZE 192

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
	struct text rest = text_fresh(&ev->fields);
	struct text category = ev_take_leading_category(&rest);
	struct ev_attrs attrs;

	event->ev = ev;
	event->fields = rest;
	event->caption.name = text_fresh(&ev->name);
	event->caption.category = category;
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
 * is what chrome_put_rest() gave for the event, or empty if that is yet to be done. Returns the
 * event's thread, or NULL if it was not written.
 */
ALWAYS_INLINE struct thread *
write_timed(struct encoder *encoder, struct chrome_event *event, uint32_t lane, struct str rest)
{
	const struct ev *ev = event->ev;
	struct speller *speller = &encoder->speller;
	struct thread *thread;

	if (!ev_check_time(ev, encoder->out->diag) || !(thread = thread_of(encoder, ev, lane)))
		return NULL;
	if ((uint128)(ev->time - encoder->base) >= encoder->safe_span)
		chrome_fit_time(encoder, thread->ids, ev->time);
	if (ev->kind == EV_SLICE)
		nesting_check(&encoder->nesting, &thread->latest_slice, ev->time, ev->duration);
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
		return NULL;
	buf_claim_ahead(speller->to, USUAL_JSON_SIZE);
	to = chrome_put_opening(speller, to, ev->kind, thread->ids);
	to = chrome_put_time(speller, to, ev->time - encoder->base);
	chrome_commit(speller,
	    rest.len ? put_padded(to, rest.ptr, rest.len) : chrome_put_rest(speller, to, event));
	output_tick(encoder->out);
	return thread;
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

/*
 * An X or an I depends on other events only for its ids and the base. So any thread spells the rest
 * of its line; and in a run of them on one track, all lines but the first whole, with a guess at
 * those two. A block's result holds that JSON. Its scratch holds the base that was guessed, and
 * then one of these for each event.
 */
struct prepared {
	uint32_t len; /* 0 if nothing is spelled */
	uint32_t lane;
	struct ids ids;
	uint16_t guess; /* where those came from */
	uint16_t rest_at; /* 0 unless the line is whole */
};

/* An event that takes a warning has to wait. */
ALWAYS_INLINE struct prepared
prepare_line(struct speller *speller, const struct chrome_event *event, const ev_time *base,
    struct prepared prepared)
{
	char *start = chrome_room(speller, event);
	char *to = start;

	if (!start)
		return prepared;
	buf_claim_ahead(speller->to, USUAL_JSON_SIZE);
	if (base && (uint128)(event->ev->time - *base) < FIRST_BLURRED_TIME) {
		to = chrome_put_opening(speller, to, event->ev->kind, prepared.ids);
		to = chrome_put_time(speller, to, event->ev->time - *base);
		prepared.rest_at = (uint16_t)(to - start);
	}
	to = chrome_put_rest(speller, to, event);
	if (!speller->writer.bad_texts)
		speller->to->len += prepared.len = (uint32_t)(to - start);
	speller->writer.bad_texts = 0;
	return prepared;
}

static void
prepare(const struct ev_sink *sink, struct ev_block *block)
{
	const struct encoder *encoder = (const struct encoder *)sink;
	size_t count = ev_block_count(block);
	struct speller speller = {.started = true};
	struct prepared run = {0};
	struct text place = {0}; /* the process and track of the run */

	block->scratch.len = 0;

	ev_time *base = buf_new_item(&block->scratch, sizeof *base + count * sizeof run);
	if (!base)
		return;
	*base = encoder->guessed_seconds * EV_SECOND;
	speller_start(&speller, &block->result);
	for (size_t i = 0; i < count; i++) {
		struct prepared *prepared = (struct prepared *)(base + 1) + i;
		struct ev ev = ev_block_at(block, i);
		struct chrome_event event;

		prepared->len = 0;
		if ((ev.kind != EV_SLICE && ev.kind != EV_INSTANT) || ev_text_size(&ev) > MIB) {
			place.len = 0;
			continue;
		}

		struct text own = text_trusted(str_between(ev.process.ptr, ev.name.ptr));
		uint32_t lane = read_event(&ev, &event);
		bool goes_on = lane == run.lane && text_equal(own, place);
		if (!goes_on) {
			place = own;
			run.lane = lane;
			run.guess = (uint16_t)(quick_hash(own, lane) >> (64 - GUESS_BITS));
			run.ids = encoder->guessed_ids[run.guess];
		}
		*prepared = prepare_line(&speller, &event, goes_on ? base : NULL, run);
	}
	speller_free(&speller);
}

/* Returns its thread if both guesses were right, and else NULL. */
ALWAYS_INLINE struct thread *
write_prepared(struct encoder *encoder, const struct ev *ev, const struct prepared *prepared,
    const char *line, ev_time base)
{
	struct chrome_event event;

	event.ev = ev;
	event.caption = (struct caption){ev->name}; /* of no further use */

	struct thread *thread = write_timed(encoder, &event, prepared->lane,
	    str_after((struct str){line, prepared->len}, prepared->rest_at));
	if (!thread || ids_equal(thread->ids, prepared->ids))
		return base == encoder->base && encoder->safe_span ? thread : NULL;
	if (prepared->rest_at)
		atomic_store_explicit(
		    &encoder->guessed_ids[prepared->guess], thread->ids, memory_order_relaxed);
	return NULL;
}

ALWAYS_INLINE void
check_nesting_at(
    struct encoder *encoder, struct thread *thread, const struct ev_block *block, size_t index)
{
	struct ev ev = ev_block_visit(block, index);

	nesting_check(&encoder->nesting, &thread->latest_slice, ev.time, ev.duration);
}

static void
take(struct ev_sink *sink, const struct ev_block *block)
{
	struct encoder *encoder = (struct encoder *)sink;
	const struct prepared none = {0};
	const ev_time *base = BUF_ITEMS(&block->scratch, ev_time);
	struct str lines = {block->result.data, 0}; /* that are right, and not yet written */
	struct thread *thread = NULL; /* theirs */

	for (size_t i = 0; i < ev_block_count(block) && !encoder->out->diag->stopped; i++) {
		const struct prepared *prepared =
		    block->scratch.len ? (const struct prepared *)(base + 1) + i : &none;

		if (thread && prepared->len && prepared->rest_at) {
			if (!encoder->nesting.has_warned)
				check_nesting_at(encoder, thread, block, i);
			lines.len += prepared->len;
			continue;
		}

		struct ev ev = ev_block_visit(block, i);
		if (lines.len) {
			output_add(encoder->out, lines);
			lines = str_after(lines, lines.len);
		}
		if (prepared->len) {
			thread = write_prepared(encoder, &ev, prepared, lines.ptr, *base);
			lines.ptr += prepared->len;
		} else {
			write_event(encoder, &ev);
			thread = NULL;
		}
	}
	output_add(encoder->out, lines);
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
