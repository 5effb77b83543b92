/*
 * One pass of a cut. What can be judged by its own line goes out at once. The rest depends on other
 * lines, which may come in any order, so it is held back, sorted, and judged at the end.
 */
#include "ev/fields.h"
#include "filter/cut/counters.h"
#include "filter/cut/cover.h"
#include "filter/cut/flows.h"
#include "filter/cut/plan.h"
#include "format/format.h"
#include "order/ev_sorter.h"
#include "order/order.h"

enum verdict { UNJUDGED, KEPT, DROPPED };

struct pass {
	struct ev_sink first_look, second_look;
	struct receiver finisher;
	struct receiver *receiver;
	struct plan *plan;
	const struct selectors *selectors;
	bool by_place, thins_slices, drops;
	uint64_t dropped;
	struct buf verdicts; /* a byte for each track */

	struct ev_sink *held;
	struct counters counters;
	struct cover cover; /* only if thins_slices */
	struct flows flows;
	struct ev_asyncs asyncs;
	struct sorter *links; /* async edges and flows */
	uint64_t serial;

	struct buf scratch, clipped, fields;
};

/* The wall clock must still tell the moment of time 0. */
static struct text
with_shifted_epoch(struct pass *pass, struct text fields)
{
	int64_t epoch;

	if (!parse_int(text_str(ev_find_field(fields, TEXT("epoch"))), &epoch) ||
	    __builtin_add_overflow(epoch, pass->plan->zero / EV_NS, &epoch))
		return fields;
	pass->fields.len = 0;
	ev_add_fields_except(&pass->fields, fields, TEXT("epoch"));
	ev_add_int(&pass->fields, TEXT("epoch"), epoch);
	return text_in(&pass->fields);
}

static void
finish(struct receiver *finisher, const struct ev *kept, ev_time weight)
{
	struct pass *pass = OWNER_OF(finisher, struct pass, finisher);
	struct ev ev = *kept;

	if (ev_is_timed(ev.kind))
		ev.time -= pass->plan->zero;
	if (pass->plan->options->no_args && ev_is_timed(ev.kind) && ev.kind != EV_COUNTER)
		ev.fields = ev_attrs_only(&pass->fields, ev.fields);
	if (ev.kind == EV_FACT && pass->plan->zero && text_equal(ev.name, TEXT("clock")))
		ev.fields = with_shifted_epoch(pass, ev.fields);
	pass->receiver->put(pass->receiver, &ev, weight);
}

static bool
is_on_kept_track(struct pass *pass, const struct ev *ev)
{
	const struct ev_track *track =
	    pass->by_place ? ev_tracks_find(&pass->plan->tracks, ev, 0) : NULL;
	char *verdict = track ? BUF_SLOT(&pass->verdicts, char, track->index) : NULL;

	if (verdict && *verdict == UNJUDGED)
		*verdict = select_track(pass->selectors, track, &pass->scratch) ? KEPT : DROPPED;
	return !verdict || *verdict == KEPT;
}

static bool
is_selected(struct pass *pass, const struct ev *ev)
{
	return !pass->selectors->count ||
	    (select_by_name(pass->selectors, ev, &pass->scratch) && is_on_kept_track(pass, ev));
}

static const struct ev_track *
lane_of(struct pass *pass, const struct ev *ev)
{
	return ev_tracks_find(&pass->plan->tracks, ev, ev_lane_of(ev));
}

/* For a slice or an instant that meets the window. An open slice may be of any length. */
static void
judge_slice(struct pass *pass, struct ev ev)
{
	const struct ev_track *track;
	ev_time weight = ev.kind != EV_SLICE || ev_find_attr(ev.fields, TEXT("@open")).len
	    ? WEIGHT_ALWAYS
	    : MIN(ev.duration, WEIGHT_ALWAYS - 1);

	if (weight < pass->plan->shortest || !is_selected(pass, &ev)) {
		pass->dropped++;
		return;
	}
	window_clip(pass->plan->window, &ev, &pass->clipped);
	if (pass->thins_slices && ev.kind != EV_ASYNC_INSTANT && (track = lane_of(pass, &ev)))
		cover_add(&pass->cover, track, &ev, weight);
	finish(&pass->finisher, &ev, weight);
}

static void
judge_counter(struct pass *pass, const struct ev *ev)
{
	if (ev->time >= pass->plan->window.end || !is_selected(pass, ev))
		pass->dropped++;
	else if (ev->time <= pass->plan->window.begin)
		counters_note(&pass->counters, ev);
	else
		finish(&pass->finisher, ev, WEIGHT_ALWAYS);
}

static bool
is_kept_name(struct pass *pass, const struct ev *ev)
{
	if (ev->kind == EV_TRACK_NAME)
		return is_on_kept_track(pass, ev);

	const struct ev_process *process = pass->by_place && ev->process.len
	    ? ev_tracks_process(&pass->plan->tracks, ev->process)
	    : NULL;
	return !process || select_process(pass->selectors, process, &pass->scratch);
}

/* Clipping can make a parent as short as its child. Sorted, the parent still comes first. */
static bool
reaches_edge(struct window window, const struct ev *ev)
{
	return ev->time <= window.begin || ev_end_time(ev) >= window.end;
}

static void
look_first(struct ev_sink *sink, const struct ev *ev)
{
	struct pass *pass = OWNER_OF(sink, struct pass, first_look);
	bool stands_alone =
	    ev->kind == EV_SLICE || ev->kind == EV_INSTANT || ev->kind == EV_ASYNC_INSTANT;

	if (!pass->drops || (!ev_is_timed(ev->kind) && is_kept_name(pass, ev)))
		finish(&pass->finisher, ev, WEIGHT_ALWAYS);
	else if (!ev_is_timed(ev->kind) || (stands_alone && !window_meets(pass->plan->window, ev)))
		pass->dropped++;
	else if (ev->kind == EV_COUNTER)
		judge_counter(pass, ev);
	else if (stands_alone && !(ev->kind == EV_SLICE && reaches_edge(pass->plan->window, ev)))
		judge_slice(pass, *ev);
	else
		ev_put(pass->held, ev);
}

/* Whether a link survives is known only later, so links wait once more, in their order. */
static void
postpone(struct pass *pass, struct ev ev, ev_time weight, uint64_t serial)
{
	ev.duration = weight;
	sorter_queue_ev(pass->links, &ev, serial);
}

/* `end` is NULL for a begin that never ends. */
static void
judge_async(struct pass *pass, struct ev begin, uint64_t serial, const struct ev *end)
{
	struct window window = pass->plan->window;

	begin.duration = (end ? end->time : EV_TIME_MAX) - begin.time;

	ev_time weight = end ? MIN(begin.duration, WEIGHT_ALWAYS - 1) : WEIGHT_ALWAYS;
	if (!window_meets(window, &begin) || weight < pass->plan->shortest ||
	    !is_selected(pass, &begin)) {
		pass->dropped += end ? 2 : 1;
		return;
	}
	begin.time = MAX(begin.time, window.begin);
	postpone(pass, begin, weight, serial);
	if (end) {
		struct ev clipped = *end;

		clipped.time = MIN(end->time, window.end);
		postpone(pass, clipped, weight, pass->serial++);
	}
}

static void
pair_async(struct pass *pass, const struct ev *ev)
{
	struct ev_attrs attrs;
	struct ev begin;
	uint64_t serial;

	ev_attrs_of(ev, &attrs);

	struct buf *stack = ev_asyncs_stack(&pass->asyncs, ev, &attrs);
	if (!stack)
		return;
	if (ev->kind == EV_ASYNC_BEGIN)
		ev_stack_push(stack, ev, pass->serial++);
	else if (ev_stack_pop(stack, &begin, &serial))
		judge_async(pass, begin, serial, ev);
	else
		pass->dropped++;
	ev_asyncs_release(&pass->asyncs, stack);
}

static void
look_again(struct ev_sink *sink, const struct ev *ev)
{
	struct pass *pass = OWNER_OF(sink, struct pass, second_look);

	if (ev_is_async(ev->kind))
		pair_async(pass, ev);
	else if (ev_is_flow(ev->kind))
		postpone(pass, *ev, WEIGHT_ALWAYS, pass->serial++);
	else if (window_meets(pass->plan->window, ev))
		judge_slice(pass, *ev);
	else
		pass->dropped++;
}

static void
judge_open_asyncs(struct ev_sink *sink)
{
	struct pass *pass = OWNER_OF(sink, struct pass, second_look);
	struct ev begin;

	for (size_t i = 0; i < table_count(&pass->asyncs.stacks); i++) {
		for (uint64_t serial;
		     ev_stack_pop(table_at(&pass->asyncs.stacks, i), &begin, &serial);)
			judge_async(pass, begin, serial, NULL);
	}
}

static void
judge_flow(struct pass *pass, const struct ev *ev)
{
	bool kept = window_meets(pass->plan->window, ev) && is_on_kept_track(pass, ev);
	ev_time weight = WEIGHT_ALWAYS;

	if (kept && pass->thins_slices) {
		const struct ev_track *track = lane_of(pass, ev);

		kept = track && cover_binds(&pass->cover, track, ev, &weight);
	}
	flows_put(&pass->flows, ev, kept, weight);
}

static void
give_out_links(struct pass *pass)
{
	for (struct ev ev; sorter_next_queued(pass->links, &ev);) {
		ev_time weight = ev.duration;

		ev.duration = 0;
		if (ev_is_flow(ev.kind))
			judge_flow(pass, &ev);
		else
			finish(&pass->finisher, &ev, weight);
	}
}

static void
free_pass(struct pass *pass)
{
	sorter_close(pass->links);
	cover_free(&pass->cover);
	counters_free(&pass->counters);
	ev_asyncs_free(&pass->asyncs);
	buf_free(&pass->verdicts);
	buf_free(&pass->scratch);
	buf_free(&pass->clipped);
	buf_free(&pass->fields);
}

void
plan_carry_out(struct plan *plan, struct input *in, size_t budget, struct receiver *receiver)
{
	struct diag *diag = in->diag;
	const struct cut_options *options = plan->options;
	const bool *used = options->selectors.used;
	struct pass pass = {.first_look.put = look_first,
	    .second_look = {look_again, judge_open_asyncs},
	    .finisher.put = finish,
	    .receiver = receiver,
	    .plan = plan,
	    .selectors = &options->selectors,
	    .by_place = used[SELECT_PROCESS] || used[SELECT_TRACK],
	    .thins_slices = used[SELECT_NAME] || used[SELECT_CATEGORY] || plan->shortest ||
		options->most_bytes || options->most_events,
	    .verdicts = buf_new(diag),
	    .counters = counters_new(diag),
	    .flows = flows_new(&pass.finisher, diag),
	    .asyncs = ev_asyncs_new(diag),
	    .links = sorter_open(budget / 8, diag),
	    .scratch = buf_new(diag),
	    .clipped = buf_new(diag),
	    .fields = buf_new(diag)};

	pass.drops = pass.by_place || pass.thins_slices || plan->window.begin >= EV_TIME_MIN ||
	    plan->window.end <= EV_TIME_MAX;
	if (cover_init(&pass.cover, budget / 8, diag) && pass.links &&
	    (pass.held = order_open(PAIR_BEGINS, budget - budget / 4, &pass.second_look, diag))) {
		any_decode(in, NULL, &pass.first_look);
		counters_replay(&pass.counters, plan->window.begin, &pass.finisher);
		pass.held->end(pass.held);
		give_out_links(&pass);
	}
	flows_finish(&pass.flows);
	diag_count(diag, "cut.dropped_events", pass.dropped + pass.flows.dropped);
	free_pass(&pass);
}
