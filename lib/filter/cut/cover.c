#include "filter/cut/cover.h"

#include "ev/args.h"
#include "filter/cut/receiver.h"
#include "order/event_key.h"

struct span {
	ev_time start, end, weight;
};

struct track_cover {
	bool any, any_read;
	struct span last_added;
	ev_time latest_start;
	struct span read; /* the latest stretch of slices with no gap */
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
	sorter_close(cover->spans);
	buf_free(&cover->tracks);
}

void
cover_add(struct cover *cover, const struct ev_track *track, const struct ev *slice, ev_time weight)
{
	struct track_cover *state = BUF_SLOT(&cover->tracks, struct track_cover, track->index);
	struct span span = {slice->time, ev_end_time(slice), weight};

	if (!state)
		return;

	const struct span *last = &state->last_added;
	bool adds_nothing = state->any && last->start <= span.start && span.end <= last->end &&
	    weight <= last->weight;
	state->latest_start = state->any ? MAX(state->latest_start, span.start) : span.start;
	state->any = true;
	if (adds_nothing)
		return;
	state->last_added = span;

	/* All is in the key but the end and the weight. */
	ev_time rest[] = {span.end, weight};
	sorter_add_bytes(cover->spans, sort_key_of_time(span.start, track->index), STR_OF(rest));
}

static void
read_until(struct cover *cover, ev_time time)
{
	while (cover->has_ahead ||
	    (cover->has_ahead = sorter_next(cover->spans, &cover->ahead, &cover->ahead_record))) {
		struct track_cover *state =
		    &BUF_ITEMS(&cover->tracks, struct track_cover)[cover->ahead.minor[1]];
		ev_time start = time_of_sort_key(cover->ahead);
		ev_time rest[2];

		if (start > time)
			return;
		memcpy(rest, cover->ahead_record.ptr, sizeof rest);
		if (!state->any_read || start > state->read.end)
			state->read = (struct span){start, start, 0};
		state->any_read = true;
		state->read.end = MAX(state->read.end, rest[0]);
		state->read.weight = MAX(state->read.weight, rest[1]);
		cover->has_ahead = false;
	}
}

bool
cover_binds(
    struct cover *cover, const struct ev_track *track, const struct ev *point, ev_time *weight)
{
	read_until(cover, point->time);

	const struct track_cover *state =
	    BUF_SLOT(&cover->tracks, struct track_cover, track->index);
	if (!state || !state->any)
		return false;
	if (ev_binds_next(point)) {
		*weight = WEIGHT_ALWAYS;
		return state->latest_start >= point->time;
	}
	*weight = state->read.weight;
	return state->any_read && point->time <= state->read.end;
}
