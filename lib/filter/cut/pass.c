/*
 * One pass of a cut. What can be judged by its own line goes out at once. The rest depends on other
 * lines, which may come in any order, so it is held back, sorted, and judged at the end.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "ev/block.h"
#include "ev/scheduling.h"
#include "filter/cut/links.h"
#include "filter/cut/track_ends.h"
#include "filter/cut/unmatched.h"
#include "format/format.h"
#include "timeline/order.h"

#define BEGIN_MARKS MIB

struct pass {
	struct ev_sink first_look, second_look;
	struct receiver finisher;
	struct receiver *receiver;
	struct cut *cut;
	bool has_window, has_open_window, selects, takes_notes, drops;
	_Atomic bool sees_all; /* events, so none may be dropped ahead */
	uint64_t dropped, untimed_samples;

	struct selection selection;
	struct unmatched unmatched;
	struct thinner thinner;
	struct ev_window earlier_window; /* of a cut that the input came from */

	struct ev_sink *held;
	bool *begin_marks; /* for each hash of a track and a time: whether a B had it. Or NULL */
	struct track_ends ends;
	struct counter_values counters;
	struct ev_asyncs asyncs;
	uint64_t edge_count; /* of async slices, so far */
	struct links links;

	struct buf changed, fields;
};

/* Scheduling means nothing without its arguments, and neither does a counter. */
static bool
needs_arguments(const struct ev *ev)
{
	return !ev_is_timed(ev->kind) || ev->kind == EV_COUNTER || is_scheduling(ev);
}

static void
finish(struct receiver *finisher, const struct ev *kept, cut_priority priority)
{
	struct pass *pass = OWNER_OF(finisher, struct pass, finisher);
	ev_time zero = pass->cut->zero;
	struct ev ev = *kept;
	ev_time epoch;

	if (zero && ev.kind == EV_FACT)
		ev_shift_fact(
		    &ev, ev_epoch_of(&ev, &epoch) ? zero % EV_NS - zero : -zero, &pass->fields);
	else if (zero && ev_is_timed(ev.kind) && !extent_is_untimed(&pass->cut->extent, &ev))
		ev.time -= zero;
	if (pass->cut->options->no_args && !needs_arguments(&ev))
		ev.fields = ev_attrs_only(&pass->fields, ev.fields);
	pass->receiver->put(pass->receiver, &ev, priority);
}

static bool
is_selected(struct pass *pass, const struct ev *ev)
{
	return !pass->selects || selection_keeps(&pass->selection, ev);
}

static const struct ev_track *
lane_of(struct pass *pass, const struct ev *ev)
{
	return ev_tracks_find(&pass->cut->tracks, ev, ev_lane_of(ev));
}

/*
 * Whether the event stays. Even what is dropped to fit is noted, so that its flows go too and leave
 * their room.
 */
ALWAYS_INLINE bool
settle(struct pass *pass, const struct ev *ev, cut_priority rank)
{
	const struct thinning *thinning = &pass->thinner.thinning;
	cut_priority priority = thinning->is_trial ? rank : priority_of_rank(thinning, rank);
	bool holds_flows = ev->kind == EV_SLICE || ev->kind == EV_INSTANT;
	const struct ev_track *track;

	if (pass->takes_notes && holds_flows && (track = lane_of(pass, ev)))
		links_note_slice(&pass->links,
		    &(struct slice_note){
			ev->time, ev->duration, rank, track->index, ev->kind == EV_INSTANT});
	if (priority == PRIORITY_DROPPED)
		pass->dropped++;
	else
		finish(&pass->finisher, ev, priority);
	return priority != PRIORITY_DROPPED;
}

/* Whether a slice goes by its own line alone. Any thread may ask. Short scheduling is counted. */
ALWAYS_INLINE bool
is_plainly_dropped(const struct pass *pass, const struct ev *slice, struct buf *scratch)
{
	const struct cut *cut = pass->cut;

	return !window_meets(cut->window, slice) ||
	    (slice->duration < cut->thinning.shortest && !is_scheduling(slice) &&
		!ev_find_attr(slice->fields, TEXT("@open")).len) ||
	    (selector_thins_tracks(&cut->options->selector) &&
		!selector_passes(&cut->options->selector, EVERY_KEY, slice, scratch));
}

/* For a slice that is not plainly dropped. */
static void
judge_slice(struct pass *pass, struct ev slice)
{
	const struct thinning *thinning = &pass->thinner.thinning;
	bool may_go = thinning->scale != SCALE_NONE || slice.duration < thinning->shortest;
	bool is_open = may_go && ev_find_attr(slice.fields, TEXT("@open")).len;

	if ((pass->selection.needs_names && !selection_keeps_place(&pass->selection, &slice)) ||
	    thinner_is_too_short(&pass->thinner, &slice, is_open)) {
		pass->dropped++;
		return;
	}

	cut_priority rank = thinner_rank_slice(&pass->thinner, &slice, is_open);
	if (pass->has_window)
		window_clip(pass->cut->window, &slice, &pass->changed);
	settle(pass, &slice, rank);
}

/* For a point that meets the window. */
static bool
judge_point(struct pass *pass, const struct ev *ev)
{
	if (!is_selected(pass, ev)) {
		pass->dropped++;
		return false;
	}
	return settle(pass, ev, thinner_rank_point(&pass->thinner, ev));
}

static void
judge_counter(struct pass *pass, const struct ev *ev)
{
	struct ev_window window = pass->cut->window;

	if (ev->time > window.start && ev->time < window.end) {
		judge_point(pass, ev);
		return;
	}

	bool is_carried = ev->time <= window.start && is_selected(pass, ev);
	if (is_carried)
		counter_values_note(&pass->counters, ev);
	pass->dropped += !is_carried || ev->time < window.start;
}

static void
judge_untimed(struct pass *pass, const struct ev *ev)
{
	struct ev_window window;
	bool is_window = ev_window_of(ev, &window);

	if (is_window && pass->has_window)
		pass->earlier_window = ev_window_hull(pass->earlier_window, window);
	else if (is_window || is_selected(pass, ev))
		finish(&pass->finisher, ev, PRIORITY_ALWAYS);
	else
		pass->dropped++;
}

static size_t
mark_of(const struct ev *ev)
{
	return stable_hash(text_str(ev->track), stable_hash(STR_OF(ev->time), 0)) % BEGIN_MARKS;
}

static void
mark_begin(struct pass *pass, const struct ev *begin)
{
	if (pass->begin_marks || (pass->begin_marks = allocate(pass->fields.diag, BEGIN_MARKS)))
		pass->begin_marks[mark_of(begin)] = true;
}

/*
 * Of two slices with the same edges the first is the parent. So a slice waits to be sorted if it
 * may get the edges of one that waits: by clipping, or by starting with an earlier B.
 */
static bool
must_wait(const struct pass *pass, const struct ev *slice)
{
	if (slice->time <= pass->cut->window.start || ev_end_time(slice) >= pass->cut->window.end)
		return true;
	return pass->begin_marks && pass->begin_marks[mark_of(slice)];
}

static void
judge_timed(struct pass *pass, const struct ev *ev)
{
	bool is_instant = ev->kind == EV_INSTANT || ev->kind == EV_ASYNC_INSTANT;
	bool depends_on_others =
	    is_instant ? pass->has_window && may_be_untimed(ev) : ev->kind != EV_SLICE;

	if (ev->kind == EV_BEGIN)
		mark_begin(pass, ev);
	if (ev_is_flow(ev->kind) || ev->kind == EV_ASYNC_BEGIN || ev->kind == EV_ASYNC_END)
		links_add(&pass->links, ev);
	if (ev_is_flow(ev->kind))
		return;
	if (ev->kind == EV_COUNTER)
		judge_counter(pass, ev);
	else if (is_instant && !depends_on_others && !window_meets(pass->cut->window, ev))
		pass->dropped++;
	else if (depends_on_others || (!is_instant && must_wait(pass, ev)))
		ev_put(pass->held, ev);
	else if (is_instant)
		judge_point(pass, ev);
	else
		judge_slice(pass, *ev);
}

static void
look_first(struct ev_sink *sink, const struct ev *ev)
{
	struct pass *pass = OWNER_OF(sink, struct pass, first_look);

	if (!pass->drops) {
		finish(&pass->finisher, ev, PRIORITY_ALWAYS);
		return;
	}
	if (pass->unmatched.count)
		unmatched_see(&pass->unmatched, ev);
	if (pass->sees_all && !pass->unmatched.count && !pass->has_open_window)
		pass->sees_all = false;
	if (!ev_is_timed(ev->kind)) {
		judge_untimed(pass, ev);
		return;
	}
	track_ends_note(&pass->ends, ev);
	if (pass->has_open_window || (pass->has_window && ev->kind == EV_INSTANT))
		extent_add(&pass->cut->extent, ev);
	if (ev->kind == EV_SLICE && is_plainly_dropped(pass, ev, &pass->selection.scratch))
		pass->dropped++;
	else
		judge_timed(pass, ev);
}

/* If it judges the block's slices, its result is their ends, and then the number that it dropped.
 */
static void
drop_ahead(const struct ev_sink *sink, struct ev_block *block)
{
	const struct pass *pass = (const struct pass *)sink;
	struct block_event *events = BUF_ITEMS(&block->events, struct block_event);
	size_t kept = 0;

	if (pass->sees_all)
		return;
	track_ends_prepare(block);
	for (size_t i = 0; i < ev_block_count(block); i++) {
		struct ev ev = ev_block_at(block, i);

		events[kept] = events[i];
		kept += ev.kind != EV_SLICE || !is_plainly_dropped(pass, &ev, &block->scratch);
	}
	BUF_PUSH(&block->result, (size_t){ev_block_count(block) - kept});
	block->events.len = kept * sizeof *events;
}

static void
look_at_block(struct ev_sink *sink, const struct ev_block *block)
{
	struct pass *pass = (struct pass *)sink;

	if (block->result.len) {
		track_ends_take(&pass->ends, block, buf_str(&block->result));
		pass->dropped += *BUF_LAST(&block->result, size_t);
	}
	for (size_t i = 0; i < ev_block_count(block) && !pass->fields.diag->stopped; i++) {
		struct ev ev = ev_block_visit(block, i);

		if (block->result.len && ev.kind == EV_SLICE)
			judge_timed(pass, &ev);
		else
			look_first(sink, &ev);
	}
}

/* An async slice has its begin's name and attributes, and the arguments of both edges. */
static bool
is_async_selected(struct pass *pass, struct ev begin, const struct ev *end)
{
	if (end && set_has(pass->selection.selector->keys, KEY_ARGUMENT)) {
		text_keep(&pass->changed, begin.fields);
		ev_add_arguments(&pass->changed, end->fields);
		begin.fields = text_in(&pass->changed);
	}
	return is_selected(pass, &begin);
}

/* `end` is the latest edge, or NULL for a begin that never ends. */
static void
judge_async(struct pass *pass, struct ev begin, uint64_t number, const struct ev *end)
{
	struct ev_window window = pass->cut->window;
	cut_priority priority = PRIORITY_DROPPED;

	begin.duration = (end ? end->time : EV_TIME_MAX) - begin.time;
	if (window_meets(window, &begin) && is_async_selected(pass, begin, end) &&
	    !thinner_is_too_short(&pass->thinner, &begin, !end))
		priority = priority_of_rank(
		    &pass->thinner.thinning, thinner_rank_slice(&pass->thinner, &begin, !end));
	if (priority == PRIORITY_DROPPED) {
		pass->dropped += end ? 2 : 1;
		return;
	}
	begin.time = MAX(begin.time, window.start);
	links_keep_edge(&pass->links, &begin, priority, number);
	if (end) {
		struct ev clipped = *end;

		clipped.time = MIN(end->time, window.end);
		links_keep_edge(&pass->links, &clipped, priority, pass->edge_count);
	}
}

static void
pair_async(struct pass *pass, const struct ev *ev)
{
	struct ev_attrs attrs;
	struct ev begin;
	uint64_t serial;

	ev_attrs_of(ev, &attrs);
	if (ev->kind == EV_ASYNC_BEGIN)
		ev_asyncs_begin(&pass->asyncs, ev, &attrs, pass->edge_count);
	else if (ev_asyncs_end(&pass->asyncs, ev, &attrs, &begin, &serial))
		judge_async(pass, begin, serial, ev);
	else
		ev_count_lone_end(pass->fields.diag, ev->name);
	pass->edge_count++;
}

static void
look_again(struct ev_sink *sink, const struct ev *ev)
{
	struct pass *pass = OWNER_OF(sink, struct pass, second_look);

	if (ev_is_flow(ev->kind))
		return;
	if (ev_is_async(ev->kind))
		pair_async(pass, ev);
	else if (extent_is_untimed(&pass->cut->extent, ev))
		pass->untimed_samples += judge_point(pass, ev);
	else if (ev->kind == EV_SLICE ? is_plainly_dropped(pass, ev, &pass->selection.scratch)
				      : !window_meets(pass->cut->window, ev))
		pass->dropped++;
	else if (ev->kind == EV_SLICE)
		judge_slice(pass, *ev);
	else
		judge_point(pass, ev);
}

static void
judge_open_asyncs(struct ev_sink *sink)
{
	struct pass *pass = OWNER_OF(sink, struct pass, second_look);
	struct ev begin;

	TABLE_EACH (struct buf, stack, &pass->asyncs.stacks) {
		for (uint64_t serial; ev_stack_pop(stack, &begin, &serial);)
			judge_async(pass, begin, serial, NULL);
	}
}

/* An edge that the options leave open is that of the input. */
static void
give_out_window(struct pass *pass)
{
	struct ev_window window = pass->cut->window;
	struct ev_window events = pass->cut->extent.events;

	if (ev_window_exists(pass->earlier_window))
		window = window_within(window, pass->earlier_window);
	if (window.start < EV_TIME_MIN)
		window.start = MIN(events.start, window.end);
	if (window.end > EV_TIME_MAX)
		window.end = MAX(events.end, window.start);

	struct ev fact = ev_window_fact(window, &pass->changed);
	finish(&pass->finisher, &fact, PRIORITY_ALWAYS);
}

static void
report(struct pass *pass, struct diag *diag)
{
	unmatched_report(&pass->unmatched);
	thinner_report(&pass->thinner);
	if (pass->untimed_samples)
		diag_say(diag, "kept %" PRIu64 " samples that have no time, whatever the window",
		    pass->untimed_samples);
}

static void
free_pass(struct pass *pass)
{
	selection_free(&pass->selection);
	unmatched_free(&pass->unmatched);
	thinner_free(&pass->thinner);
	links_free(&pass->links);
	counter_values_free(&pass->counters);
	ev_asyncs_free(&pass->asyncs);
	free(pass->begin_marks);
	BUFS_FREE(&pass->ends.ends, &pass->changed, &pass->fields);
}

/* Call free_pass() whatever the result. */
static bool
open_pass(struct pass *pass, struct cut *cut, struct receiver *receiver, struct diag *diag)
{
	const struct cut_options *options = cut->options;
	const struct selector *selector = &options->selector;
	bool thins_tracks = selector_thins_tracks(selector) || options->shortest ||
	    options->most_bytes || options->most_events;

	*pass = (struct pass){
	    .first_look = {look_first, NULL, cut->needs, drop_ahead, look_at_block},
	    .sees_all = true,
	    .second_look = {look_again, judge_open_asyncs},
	    .finisher.put = finish,
	    .receiver = receiver,
	    .cut = cut,
	    .has_window = window_is_bounded(cut->window),
	    .selects = selector->count,
	    .selection = selection_new(selector, &cut->tracks, diag),
	    .thinner = thinner_new(cut->thinning, diag),
	    .earlier_window = EV_NO_WINDOW,
	    .ends = {&cut->tracks, buf_new(diag)},
	    .counters = counter_values_new(diag),
	    .asyncs = ev_asyncs_new(diag),
	    .links = {cut, &pass->thinner, selector->count ? &pass->selection : NULL, thins_tracks},
	    .changed = buf_new(diag),
	    .fields = buf_new(diag)};
	pass->has_open_window =
	    (cut->window.start < EV_TIME_MIN) != (cut->window.end > EV_TIME_MAX);
	pass->drops = pass->has_window || pass->selects || thins_tracks;
	pass->unmatched = unmatched_new(&pass->selection);
	pass->takes_notes = thins_tracks && !cut->has_had_trial;
	return links_open(&pass->links, &pass->finisher, diag);
}

/* What is not read would have been dropped, and is counted so. */
static void
narrow_input(struct pass *pass)
{
	struct cut *cut = pass->cut;
	struct index_part part = {cut->window, EVERY_CLASS, .shortest = cut->thinning.shortest,
	    .wants_short_scheduling = pass->has_window || pass->selects};

	index_select(cut->index, &cut->options->selector, &cut->tracks, &part);

	struct index_rest rest = index_narrow(cut->index, &part);
	pass->dropped += (uint64_t)rest.events;
	pass->thinner.short_scheduling += rest.short_scheduling;
	pass->unmatched.index = rest.events ? cut->index : NULL;
}

void
cut_pass(struct cut *cut, struct input *in, struct receiver *receiver)
{
	struct diag *diag = in->diag;
	struct pass pass;

	if (open_pass(&pass, cut, receiver, diag) &&
	    (pass.held = order_open(PAIR_BEGINS, SHARE_LARGE, &pass.second_look, diag))) {
		if (cut->index)
			narrow_input(&pass);
		any_decode(in, cut->options->reading, &pass.first_look);
		receive_counter_values(&pass.finisher, &pass.counters, cut->window.start);
		if (pass.begin_marks)
			track_ends_put(&pass.ends, pass.held);
		pass.held->end(pass.held);
		links_give_out(&pass.links);
	}
	mender_finish(&pass.links.mender);
	if (pass.has_window && !diag->stopped)
		give_out_window(&pass);
	if (!diag->stopped)
		report(&pass, diag);
	diag_count(diag, "cut.dropped_events", pass.dropped + pass.links.mender.dropped);
	cut->has_had_trial |= cut->thinning.is_trial;
	cut->bad_weights = pass.thinner.bad_weights;
	free_pass(&pass);
}

void
cut_pass_flows(struct cut *cut, struct receiver *receiver, struct diag *diag)
{
	struct pass pass;

	if (open_pass(&pass, cut, receiver, diag))
		links_give_out_again(&pass.links);
	mender_finish(&pass.links.mender);
	free_pass(&pass);
}
