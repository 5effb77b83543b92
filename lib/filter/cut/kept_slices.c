#include "filter/cut/kept_slices.h"

/* Past this, steps are joined, and a flow's priority is taken to be higher than it is. */
#define MOST_STEPS 64

/* One edge of a slice. */
struct edge {
	ev_time time;
	cut_priority priority;
};

struct kept_track {
	ev_time last_start; /* of the slice added last */
	struct edge last_end;
	struct buf steps; /* the starts that no later slice outranks, in order; for @bind=next */
};

bool
kept_slices_open(struct kept_slices *kept, struct diag *diag)
{
	kept->tracks = kept->scratch = buf_new(diag);
	return intervals_open(&kept->index, SHARE_MEDIUM, diag);
}

void
kept_slices_free(struct kept_slices *kept)
{
	BUF_EACH (struct kept_track, track, &kept->tracks)
		buf_free(&track->steps);
	intervals_free(&kept->index);
	BUFS_FREE(&kept->tracks, &kept->scratch);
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
add_step(struct kept_slices *kept, struct buf *steps, struct edge start)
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
		kept->is_rough = true;
	}
}

void
kept_slices_add(struct kept_slices *kept, const struct slice_note *slice, cut_priority priority)
{
	struct kept_track *state = BUF_SLOT(&kept->tracks, struct kept_track, slice->track);
	struct edge end = {slice->start + slice->duration, priority};

	if (!state)
		return;

	bool adds_nothing = state->steps.len && state->last_start <= slice->start &&
	    end.time <= state->last_end.time && priority == PRIORITY_ALWAYS &&
	    state->last_end.priority == PRIORITY_ALWAYS;
	state->steps.diag = kept->tracks.diag;
	add_step(kept, &state->steps, (struct edge){slice->start, priority});
	if (adds_nothing)
		return;
	state->last_start = slice->start;
	state->last_end = end;

	/* An instant lies inside a slice of no length. */
	intervals_add(&kept->index,
	    &(struct interval){slice->start, end.time, .track = slice->track},
	    priority == PRIORITY_ALWAYS ? STR("") : STR_OF(priority), slice->is_instant);
}

cut_priority
kept_slices_priority(struct kept_slices *kept, uint32_t track, ev_time time, bool binds_next)
{
	const struct kept_track *state = BUF_SLOT(&kept->tracks, struct kept_track, track);
	cut_priority priority = PRIORITY_ALWAYS;

	if (state && binds_next) {
		size_t at = find_step(&state->steps, time);

		return at < BUF_COUNT(&state->steps, struct edge)
		    ? BUF_ITEMS(&state->steps, struct edge)[at].priority
		    : PRIORITY_DROPPED;
	}

	const struct interval *slice = intervals_sweep(&kept->index, time, time, track);
	if (!slice)
		return PRIORITY_DROPPED;
	kept->scratch.len = 0;
	intervals_read(&kept->index, slice, &kept->scratch);
	if (kept->scratch.len == sizeof priority)
		memcpy(&priority, kept->scratch.data, sizeof priority);
	return priority;
}
