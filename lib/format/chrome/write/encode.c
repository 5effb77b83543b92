#include <stdlib.h>

#include "format/chrome/chrome.h"
#include "format/chrome/write/encoder.h"
#include "stacks/flame_chart.h"
#include "timeline/nester.h"

static const struct ids *
ids_of(struct encoder *encoder, const struct ev_track *track)
{
	struct ids *ids = &encoder->recent_ids[track->index % RECENT_IDS];

	if (ids->track != track) {
		uint32_t pid = chrome_pid(encoder, track->process);

		format_ids(ids, pid, chrome_tid(encoder, track));
		ids->track = track;
	}
	return ids;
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

/* What JSON has no place for goes among the arguments. */
static void
keep_as_arg(struct encoder *encoder, struct text key, struct text value)
{
	struct ev_field field = {key, value};

	if (value.len)
		BUF_PUSH(&encoder->args, field);
}

/* An async end gets its begin's name and category, as an E does. */
static void
push_begin(struct encoder *encoder, struct buf *stack, const struct ev *ev)
{
	struct ev begin = ev_new(ev->kind, TEXT(""), TEXT(""), ev->name);

	begin.fields = encoder->attrs.cat;
	ev_stack_push(stack, &begin, 0);
}

static struct text
pop_begin(struct encoder *encoder, struct buf *stack, const struct ev *end)
{
	struct ev begin;

	if (!ev_stack_close(stack, end, &begin, NULL))
		return end->name;
	encoder->attrs.cat = begin.fields;
	return begin.name;
}

static struct text
follow_edge(struct encoder *encoder, struct thread *thread, const struct ev *ev)
{
	struct edges *edges = edges_of(encoder, thread);
	struct caption caption = {ev->name, encoder->attrs.cat};

	if (edges)
		edges_follow(edges, ev, &caption);
	encoder->attrs.cat = caption.category;
	return caption.name;
}

static void
add_instant_scope(struct encoder *encoder)
{
	if (text_equal(encoder->attrs.scope, TEXT("global")))
		buf_add(encoder->to, STR(",\"s\":\"g\""));
	else if (text_equal(encoder->attrs.scope, TEXT("process")))
		buf_add(encoder->to, STR(",\"s\":\"p\""));
	else
		buf_add(encoder->to, STR(",\"s\":\"t\""));
}

/* JSON counters belong to a process, so the track becomes part of the id. */
static void
add_counter_id(struct encoder *encoder, const struct ev *ev)
{
	text_keep(&encoder->scratch, ev->track);
	if (ev->track.len && encoder->attrs.id.len)
		buf_add_byte(&encoder->scratch, ' ');
	text_add(&encoder->scratch, encoder->attrs.id);
	if (encoder->scratch.len)
		add_member(encoder, STR(",\"id\":"), text_in(&encoder->scratch));
}

/* Any argument would be a series, so there is no place for @unit and its like. */
static void
drop_counter_attrs(struct encoder *encoder)
{
	struct ev_field *fields = BUF_ITEMS(&encoder->args, struct ev_field);
	size_t count = BUF_COUNT(&encoder->args, struct ev_field);
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (!ev_is_attr(&fields[i]))
			fields[kept++] = fields[i];
	}
	encoder->args.len = kept * sizeof *fields;
	diag_count(encoder->out->diag, "json.counter_attributes", count - kept);
}

static struct text
add_async_id(struct encoder *encoder, const struct ev *ev)
{
	struct ev_attrs *attrs = &encoder->attrs;
	struct text name = ev->name;
	struct buf *stack =
	    ev->kind == EV_ASYNC_INSTANT ? NULL : ev_asyncs_stack(&encoder->asyncs, ev, attrs);

	if (stack && ev->kind == EV_ASYNC_BEGIN) {
		push_begin(encoder, stack, ev);
	} else if (stack) {
		name = pop_begin(encoder, stack, ev);
		ev_asyncs_release(&encoder->asyncs, stack);
	}
	add_member(encoder,
	    text_equal(attrs->scope, TEXT("global")) ? STR(",\"id2\":{\"global\":")
						     : STR(",\"id2\":{\"local\":"),
	    attrs->id.len ? attrs->id : TEXT("-"));
	buf_add_byte(encoder->to, '}');
	if (!attrs->cat.len)
		attrs->cat = TEXT("async");
	return name;
}

static struct text
add_flow_id(struct encoder *encoder, const struct ev *ev)
{
	struct ev_attrs *attrs = &encoder->attrs;
	uint64_t number = flow_ids_number(&encoder->flow_ids, ev, attrs->id);
	char digits[NUMBER_SIZE];

	add_member(
	    encoder, STR(",\"id\":"), text_trusted(str_between(digits, put_hex(digits, number))));
	if (ev->kind != EV_FLOW_FINISH)
		keep_as_arg(encoder, TEXT("@bind"), attrs->bind);
	else if (!text_equal(attrs->bind, TEXT("next")))
		buf_add(encoder->to, STR(",\"bp\":\"e\""));
	keep_as_arg(encoder, TEXT("@name"), ev->name);
	keep_as_arg(encoder, TEXT("@cat"), attrs->cat);
	attrs->cat = TEXT(CHROME_FLOW_CATEGORY);
	return TEXT("flow");
}

static bool
is_slice_part(const struct ev *ev)
{
	return ev->kind == EV_SLICE || ev->kind == EV_BEGIN || ev->kind == EV_END;
}

static const struct ev_track *
track_of(struct encoder *encoder, const struct ev *ev)
{
	struct ev_track *track = ev_tracks_find(&encoder->tracks, ev, ev_lane(encoder->attrs.lane));

	if (track && encoder->depth >= TIER_DEPTH && (ev->kind == EV_SLICE || ev_is_flow(ev->kind)))
		return chrome_find_tier(encoder, track, encoder->depth / TIER_DEPTH * TIER_DEPTH);
	return track;
}

static void
write_timed(struct encoder *encoder, const struct ev *ev)
{
	const struct ev_track *track = track_of(encoder, ev);
	struct thread *thread =
	    track ? BUF_SLOT(&encoder->threads, struct thread, track->index) : NULL;
	struct text name = ev->name;

	if (!thread || !ev_check_time(ev, encoder->out->diag))
		return;

	const struct ids *ids = ids_of(encoder, track);
	chrome_fit_time(encoder, ids, ev->time);
	open_event(encoder, (char)(ev->kind == EV_INSTANT ? 'i' : ev->kind), ids, ev);
	if (!track->lane && !thread->tier_of && is_slice_part(ev))
		plain_remember(&encoder->plain, ev, ids);
	keep_as_arg(encoder, TEXT("@open"), encoder->attrs.open);
	if (ev->kind == EV_SLICE) {
		nesting_check(&encoder->nesting, &thread->latest_slice, ev);
	} else if (ev->kind == EV_BEGIN || ev->kind == EV_END) {
		name = follow_edge(encoder, thread, ev);
	} else if (ev->kind == EV_INSTANT) {
		add_instant_scope(encoder);
	} else if (ev->kind == EV_COUNTER) {
		add_counter_id(encoder, ev);
		drop_counter_attrs(encoder);
		ev_keep_series(&encoder->args, "json.counter_texts");
	} else if (ev_is_async(ev->kind)) {
		name = add_async_id(encoder, ev);
	} else if (ev_is_flow(ev->kind)) {
		name = add_flow_id(encoder, ev);
	}
	close_event(encoder, name);
}

static NOINLINE void
write_any(struct encoder *encoder, const struct ev *ev)
{
	ev_split_fields(ev->fields, &encoder->attrs, &encoder->args);
	if (ev_is_timed(ev->kind))
		write_timed(encoder, ev);
	else if (ev->kind == EV_FACT)
		chrome_write_fact(encoder, ev);
	else
		chrome_write_name(encoder, ev);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct encoder *encoder = (struct encoder *)sink;

	if (!is_slice_part(ev) || encoder->depth >= TIER_DEPTH || !plain_write(encoder, ev))
		write_any(encoder, ev);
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
	args_writer_free(&encoder->writer);
	buf_free(&encoder->nesting.slices);
	buf_free(&encoder->args);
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
	    .writer = args_writer_new(&out->buf),
	    .nesting.slices = buf_new(diag),
	    .args = buf_new(diag),
	    .scratch = buf_new(diag)};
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
		sink = chrome_watch_times(encoder,
		    lanes_open(sort_budget(options->budget), &encoder->depth, sink, out->diag),
		    out->diag);
	return flame_chart_open(sink, out->diag);
}
