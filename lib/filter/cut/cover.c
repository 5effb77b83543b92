#include "filter/cut/cover.h"

#include "base/heap.h"
#include "ev/args.h"
#include "order/event_key.h"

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
	struct buf begun; /* a heap of the ends of slices read so far, the highest priority first */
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

static bool
outdoes(struct edge a, struct edge b)
{
	return a.time >= b.time && a.priority >= b.priority;
}

void
cover_add(struct cover *cover, const struct ev_track *track, const struct ev *slice,
    cut_priority priority)
{
	struct track_cover *state = BUF_SLOT(&cover->tracks, struct track_cover, track->index);
	struct edge end = {ev_end_time(slice), priority};

	if (!state)
		return;

	bool adds_nothing =
	    state->steps.len && state->last_start <= slice->time && outdoes(state->last_end, end);
	state->steps.diag = state->begun.diag = cover->tracks.diag;
	add_step(&state->steps, (struct edge){slice->time, priority});
	if (adds_nothing)
		return;
	state->last_start = slice->time;
	state->last_end = end;
	sorter_add_bytes(cover->spans, sort_key_of_time(slice->time, track->index), STR_OF(end));
}

static bool
ranks_higher(const void *a, const void *b)
{
	return ((const struct edge *)a)->priority > ((const struct edge *)b)->priority;
}

/* Of the slices read so far, the highest that has not ended before `time`; or NULL. */
static const struct edge *
highest_at(struct buf *begun, ev_time time)
{
	while (begun->len && BUF_ITEMS(begun, struct edge)->time < time)
		heap_pop(begun, sizeof(struct edge), ranks_higher);
	return begun->len ? BUF_ITEMS(begun, struct edge) : NULL;
}

static void
read_until(struct cover *cover, ev_time time)
{
	while (cover->has_ahead ||
	    (cover->has_ahead = sorter_next(cover->spans, &cover->ahead, &cover->ahead_record))) {
		struct buf *begun =
		    &BUF_ITEMS(&cover->tracks, struct track_cover)[cover->ahead.minor[1]].begun;
		struct edge end;

		if (time_of_sort_key(cover->ahead) > time)
			return;
		memcpy(&end, cover->ahead_record.ptr, sizeof end);

		const struct edge *highest = highest_at(begun, time);
		if (end.time >= time && !(highest && outdoes(*highest, end)))
			heap_push(begun, &end, sizeof end, ranks_higher);
		cover->has_ahead = false;
	}
}

bool
cover_binds(struct cover *cover, const struct ev_track *track, const struct ev *point,
    cut_priority *priority)
{
	struct track_cover *state = BUF_SLOT(&cover->tracks, struct track_cover, track->index);
	const struct edge *found = NULL;

	read_until(cover, point->time);
	if (state && ev_binds_next(point)) {
		size_t at = find_step(&state->steps, point->time);

		if (at < BUF_COUNT(&state->steps, struct edge))
			found = &BUF_ITEMS(&state->steps, struct edge)[at];
	} else if (state) {
		found = highest_at(&state->begun, point->time);
	}
	if (found)
		*priority = found->priority;
	return found != NULL;
}
