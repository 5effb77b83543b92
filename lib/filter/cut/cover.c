#include "filter/cut/cover.h"

#include "ev/args.h"
#include "store/event_key.h"

/* Past this, steps are joined, and a flow's priority is taken to be higher than it is. */
#define MOST_STEPS 64

/* One edge of a slice. */
struct edge {
	ev_time time;
	cut_priority priority;
};

struct track_cover {
	ev_time last_start; /* of the slice added last */
	struct edge last_end;
	struct buf steps; /* the starts that no later slice outranks, in order; for @bind=next */
	struct buf begun; /* the ends of the slices read so far that nest, the innermost last */
};

bool
cover_init(struct cover *cover, size_t budget, struct diag *diag)
{
	*cover = (struct cover){.spans = sorter_open(budget, diag), .tracks = buf_new(diag)};
	return cover->spans != NULL;
}

void
cover_free(struct cover *cover)
{
	struct track_cover *tracks = BUF_ITEMS(&cover->tracks, struct track_cover);

	for (size_t i = 0; i < BUF_COUNT(&cover->tracks, struct track_cover); i++) {
		buf_free(&tracks[i].steps);
		buf_free(&tracks[i].begun);
	}
	sorter_close(cover->spans);
	buf_free(&cover->tracks);
}

/* The index of the first step at or after a time. */
static size_t
find_step(const struct buf *steps, ev_time time)
{
	size_t at = BUF_COUNT(steps, struct edge);

	while (at && BUF_ITEMS(steps, struct edge)[at - 1].time >= time)
		at--;
	return at;
}

static void
add_step(struct buf *steps, struct edge start)
{
	struct edge *last = steps->len ? BUF_LAST(steps, struct edge) : NULL;

	if (last && last->priority == start.priority) {
		last->time = MAX(last->time, start.time);
		return;
	}
	if (!buf_room(steps, sizeof start))
		return;

	struct edge *items = BUF_ITEMS(steps, struct edge);
	size_t later = find_step(steps, start.time);
	size_t later_count = BUF_COUNT(steps, struct edge) - later;
	size_t at = later;

	if (later_count && items[later].priority >= start.priority)
		return;
	while (at && items[at - 1].priority <= start.priority)
		at--;
	if (later_count)
		memmove(items + at + 1, items + later, later_count * sizeof start);
	items[at] = start;
	steps->len = (at + 1 + later_count) * sizeof start;
	if (steps->len > MOST_STEPS * sizeof start) {
		items[MOST_STEPS - 1].time = items[MOST_STEPS].time;
		BUF_POP(steps, struct edge);
	}
}

void
cover_add(struct cover *cover, const struct ev_track *track, const struct ev *slice,
    cut_priority priority)
{
	struct track_cover *state = BUF_SLOT(&cover->tracks, struct track_cover, track->index);
	struct edge end = {ev_end_time(slice), priority};

	if (!state)
		return;

	bool adds_nothing = state->steps.len && state->last_start <= slice->time &&
	    end.time <= state->last_end.time && priority == PRIORITY_ALWAYS &&
	    state->last_end.priority == PRIORITY_ALWAYS;
	state->steps.diag = state->begun.diag = cover->tracks.diag;
	add_step(&state->steps, (struct edge){slice->time, priority});
	if (adds_nothing)
		return;
	state->last_start = slice->time;
	state->last_end = end;
	sorter_add_bytes(cover->spans, event_key(slice, track->index), STR_OF(end));
}

/* Of the slices read so far, the latest-begun that has not ended before `time`; or NULL. */
static const struct edge *
innermost_at(struct buf *begun, ev_time time)
{
	while (begun->len && BUF_LAST(begun, struct edge)->time < time)
		BUF_POP(begun, struct edge);
	return begun->len ? BUF_LAST(begun, struct edge) : NULL;
}

static void
read_until(struct cover *cover, ev_time time)
{
	while (cover->has_ahead ||
	    (cover->has_ahead = sorter_next(cover->spans, &cover->ahead, &cover->ahead_record))) {
		struct event_place place = event_place_of(cover->ahead);
		struct buf *begun =
		    &BUF_ITEMS(&cover->tracks, struct track_cover)[place.serial].begun;
		struct edge end;

		if (place.time > time)
			return;
		memcpy(&end, cover->ahead_record.ptr, sizeof end);
		innermost_at(begun, end.time + 1); /* this one hides those that end no later */
		BUF_PUSH(begun, end);
		cover->has_ahead = false;
	}
}

cut_priority
cover_priority(struct cover *cover, const struct ev_track *track, const struct ev *point)
{
	struct track_cover *state = BUF_SLOT(&cover->tracks, struct track_cover, track->index);
	const struct edge *found = NULL;

	read_until(cover, point->time);
	if (state && ev_binds_next(point)) {
		size_t at = find_step(&state->steps, point->time);

		if (at < BUF_COUNT(&state->steps, struct edge))
			found = &BUF_ITEMS(&state->steps, struct edge)[at];
	} else if (state) {
		found = innermost_at(&state->begun, point->time);
	}
	return found ? found->priority : PRIORITY_DROPPED;
}
