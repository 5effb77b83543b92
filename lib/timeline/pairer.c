#include "timeline/pairer.h"

#include "ev/fields.h"
#include "ev/lane_pool.h"

struct track_state {
	struct buf begins;
	struct lane_pool lanes; /* of a track of async slices */
};

struct pairer
pairer_new(pairer_callback *receiver, void *owner, struct ev_tracks *tracks, struct diag *diag)
{
	struct buf empty = buf_new(diag);

	return (struct pairer){
	    receiver, owner, tracks, empty, empty, ev_asyncs_new(diag), empty, empty, empty, empty};
}

static struct track_state *
state_of(struct pairer *pairer, const struct ev *ev, uint32_t lane)
{
	const struct ev_track *track = ev_tracks_find(pairer->tracks, ev, lane);
	struct track_state *state =
	    track ? BUF_SLOT(&pairer->states, struct track_state, track->index) : NULL;

	if (state)
		state->begins.diag = state->lanes.returned.diag = pairer->states.diag;
	return state;
}

static void
give(struct pairer *pairer, struct ev *begin, ev_time end, uint64_t serial)
{
	begin->kind = EV_SLICE;
	begin->duration = end - begin->time;
	pairer->receiver(pairer->owner, begin, serial);
}

/* Closes the begin that an end is for, and leaves the slice in *slice. */
static bool
close_begin(struct pairer *pairer, struct buf *stack, const struct ev *end, struct ev *slice)
{
	uint64_t serial;

	if (!ev_stack_close(stack, end, slice, &serial)) {
		ev_count_lone_end(stack->diag, end->name);
		return false;
	}
	if (end->fields.len)
		slice->fields = ev_join_fields(
		    &pairer->fields, slice->fields, end->fields, &pairer->joined, &pairer->list);
	give(pairer, slice, end->time, serial);
	return true;
}

/* Moves the outermost begin of an async id to a lane that no other id is using. */
static uint32_t
take_lane(struct pairer *pairer, struct ev *begin, struct text category)
{
	text_keep(&pairer->label, category.len ? TEXT("async ") : TEXT("async"));
	text_add(&pairer->label, category);
	begin->track = text_in(&pairer->label);

	struct track_state *state = state_of(pairer, begin, 0);
	return state ? lane_pool_take(&state->lanes) : 0;
}

static void
begin_async(struct pairer *pairer, struct buf *stack, struct ev begin, struct text category,
    uint64_t serial)
{
	struct ev outer;
	uint32_t lane;

	if (ev_stack_top(stack, &outer, NULL)) {
		/* Copies, as the push may move the stack. */
		begin.process = text_keep(&pairer->joined, outer.process);
		begin.track = text_keep(&pairer->label, outer.track);
		lane = ev_lane_of(&outer);
	} else {
		lane = take_lane(pairer, &begin, category);
	}
	pairer->fields.len = 0;
	ev_add_fields_except(&pairer->fields, begin.fields, TEXT("@lane"));
	if (lane)
		ev_add_attr_uint(&pairer->fields, TEXT("lane"), lane);
	begin.fields = text_in(&pairer->fields);
	ev_stack_push(stack, &begin, serial);
}

static void
end_async(struct pairer *pairer, struct buf *stack, const struct ev *end)
{
	struct track_state *state;
	struct ev slice;

	if (close_begin(pairer, stack, end, &slice) && !stack->len &&
	    (state = state_of(pairer, &slice, 0)))
		lane_pool_return(&state->lanes, ev_lane_of(&slice));
	ev_asyncs_release(&pairer->asyncs, stack);
}

void
pairer_put(struct pairer *pairer, const struct ev *ev, uint64_t serial)
{
	struct ev_attrs attrs;
	struct ev slice;

	ev_attrs_of(ev, &attrs);
	if (ev_is_async(ev->kind)) {
		struct buf *stack = ev_asyncs_stack(&pairer->asyncs, ev, &attrs);

		if (stack && ev->kind == EV_ASYNC_BEGIN)
			begin_async(pairer, stack, *ev, attrs.cat, serial);
		else if (stack)
			end_async(pairer, stack, ev);
		return;
	}

	struct track_state *state = state_of(pairer, ev, ev_lane(attrs.lane));
	if (state && ev->kind == EV_BEGIN)
		ev_stack_push(&state->begins, ev, serial);
	else if (state)
		close_begin(pairer, &state->begins, ev, &slice);
}

static void
give_open(struct pairer *pairer, struct buf *stack, ev_time end)
{
	struct ev begin;

	for (uint64_t serial; ev_stack_pop(stack, &begin, &serial);) {
		begin.fields = ev_unended_fields(&pairer->fields, &begin);
		give(pairer, &begin, end, serial);
	}
}

void
pairer_finish(struct pairer *pairer)
{
	struct track_state *states = BUF_ITEMS(&pairer->states, struct track_state);
	ev_time last = 0;

	for (size_t i = 0; i < BUF_COUNT(&pairer->states, struct track_state); i++) {
		const struct ev_track *track = table_at(&pairer->tracks->tracks, i);
		const ev_time *latest = BUF_SLOT(&pairer->latest, ev_time, track->home->index);

		if (latest)
			give_open(pairer, &states[i].begins, *latest + EV_TIME_MIN);
		BUFS_FREE(&states[i].begins, &states[i].lanes.returned);
	}
	BUF_EACH (const ev_time, latest, &pairer->latest)
		last = MAX(last, *latest);
	TABLE_EACH (struct buf, stack, &pairer->asyncs.stacks)
		give_open(pairer, stack, last + EV_TIME_MIN);
	buf_free(&pairer->latest);
	ev_asyncs_free(&pairer->asyncs);
	BUFS_FREE(&pairer->states, &pairer->label, &pairer->joined, &pairer->list, &pairer->fields);
}
