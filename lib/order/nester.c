#include "order/nester.h"

#include <stdlib.h>

#include "base/heap.h"
#include "ev/args.h"

/* A slice that was moved, and where to. */
struct moved {
	ev_time start, end;
	const struct ev_track *lane;
};

struct row {
	struct buf open; /* of nest_slice, the innermost last */
	struct buf moved; /* away from here, in order of start; some may have ended */
	size_t moved_alive; /* at the last count */
	struct buf spares; /* of moved: a heap of the outermost on each spare lane, by end */

	enum { ROW_UNUSED, ROW_OWN, ROW_TAKEN } use; /* by the stream, or by the nester */
	const struct ev_track *stand_in; /* if taken: where the stream's own events go instead */
	uint32_t last_taken; /* of a home: a lane */

	/* For flows with @bind=next. */
	struct moved last_begun; /* the outermost at the latest start, moved or not */
	bool awaited;
};

struct nester {
	struct ev_sink sink;
	struct nest_visitor *visitor;
	struct ev_tracks tracks;
	struct buf rows; /* by track */
};

/* Only for a track that find_track() gave. A later find_track() may move the row. */
static struct row *
row_of(const struct nester *nester, const struct ev_track *track)
{
	return &BUF_ITEMS(&nester->rows, struct row)[track->index];
}

static const struct ev_track *
find_track(struct nester *nester, const struct ev *ev, uint32_t lane)
{
	const struct ev_track *track = ev_tracks_find(&nester->tracks, ev, lane);
	struct row *row = track ? BUF_SLOT(&nester->rows, struct row, track->index) : NULL;

	if (!row)
		return NULL;
	row->open.diag = row->moved.diag = row->spares.diag = nester->rows.diag;
	return track;
}

/* The lowest lane of the event's track that nothing has used. */
static const struct ev_track *
take_new_lane(struct nester *nester, const struct ev_track *home, const struct ev *ev)
{
	const struct ev_track *lane;

	do
		lane = find_track(nester, ev, ++row_of(nester, home)->last_taken);
	while (lane && row_of(nester, lane)->use != ROW_UNUSED);
	if (lane)
		row_of(nester, lane)->use = ROW_TAKEN;
	return lane;
}

/* Were the stream to share a lane with moved slices, it would get false parents and flows. */
static const struct ev_track *
own_track(struct nester *nester, const struct ev *ev, uint32_t lane)
{
	const struct ev_track *track = find_track(nester, ev, lane);

	if (!track)
		return NULL;
	if (row_of(nester, track)->use != ROW_TAKEN) {
		row_of(nester, track)->use = ROW_OWN;
		return track;
	}
	if (!row_of(nester, track)->stand_in) {
		const struct ev_track *stand_in = take_new_lane(nester, track->home, ev);

		row_of(nester, track)->stand_in = stand_in;
	}
	return row_of(nester, track)->stand_in;
}

static struct nest_slice *
innermost(const struct nester *nester, const struct ev_track *track)
{
	const struct buf *open = &row_of(nester, track)->open;

	return open->len ? BUF_LAST(open, struct nest_slice) : NULL;
}

/* Leaves the slices that end at `time` or before, and returns the innermost that is left. */
static struct nest_slice *
leave_until(struct nester *nester, const struct ev_track *track, ev_time time)
{
	struct nest_slice *slice;

	while ((slice = innermost(nester, track)) && slice->end <= time) {
		if (nester->visitor->leave)
			nester->visitor->leave(nester->visitor, track, slice);
		BUF_POP(&row_of(nester, track)->open, struct nest_slice);
	}
	return slice;
}

/* The latest-begun slice that was moved from a row and ends after `time`. */
static const struct moved *
latest_moved(struct row *row, ev_time time)
{
	while (row->moved.len && BUF_LAST(&row->moved, struct moved)->end <= time)
		BUF_POP(&row->moved, struct moved);
	return row->moved.len ? BUF_LAST(&row->moved, struct moved) : NULL;
}

static void
remember_move(struct row *row, struct moved move)
{
	struct moved *moves = BUF_ITEMS(&row->moved, struct moved);
	size_t count = BUF_COUNT(&row->moved, struct moved);

	if (count > 2 * row->moved_alive) {
		row->moved_alive = 0;
		for (size_t i = 0; i < count; i++) {
			if (moves[i].end >= move.start)
				moves[row->moved_alive++] = moves[i];
		}
		row->moved.len = row->moved_alive * sizeof move;
	}
	BUF_PUSH(&row->moved, move);
}

static bool
ends_earlier(const void *a, const void *b)
{
	return ((const struct moved *)a)->end < ((const struct moved *)b)->end;
}

static const struct ev_track *
pop_spare(struct buf *spares)
{
	const struct ev_track *lane = BUF_ITEMS(spares, struct moved)->lane;

	heap_pop(spares, sizeof(struct moved), ends_earlier);
	return lane;
}

static bool
fits(struct nester *nester, const struct ev_track *track, const struct ev *ev)
{
	const struct nest_slice *outer = leave_until(nester, track, ev->time);

	return !outer || ev_end_time(ev) <= outer->end;
}

/* The spare lane that has been free the longest, else a new one. */
static const struct ev_track *
take_spare_lane(struct nester *nester, const struct ev_track *from, const struct ev *ev)
{
	struct buf *spares = &row_of(nester, from)->spares;
	const struct ev_track *lane =
	    spares->len && BUF_ITEMS(spares, struct moved)->end <= ev->time
	    ? pop_spare(spares)
	    : take_new_lane(nester, from->home, ev);

	if (!lane)
		return NULL;
	leave_until(nester, lane, ev->time);

	struct moved spare = {ev->time, ev_end_time(ev), lane};
	heap_push(&row_of(nester, from)->spares, &spare, sizeof spare, ends_earlier);
	return lane;
}

static const struct ev_track *
move_slice(struct nester *nester, const struct ev_track *from, const struct ev *ev)
{
	const struct moved *outer = latest_moved(row_of(nester, from), ev->time);
	const struct ev_track *lane = outer && fits(nester, outer->lane, ev)
	    ? outer->lane
	    : take_spare_lane(nester, from, ev);

	if (lane)
		remember_move(
		    row_of(nester, from), (struct moved){ev->time, ev_end_time(ev), lane});
	return lane;
}

/* A flow that is already out cannot follow: holding it back would spoil the order. */
static void
note_begin(struct row *row, const struct ev *ev, const struct ev_track *lane, bool moved)
{
	if (row->awaited && moved)
		diag_warn(row->open.diag, "order.flows_left_behind",
		    "\"%.*s\" moved to a lane without the earlier flow that has @bind=next",
		    STR_ARG(ev->name));
	row->awaited = false;
	if (!row->last_begun.lane || row->last_begun.start != ev->time)
		row->last_begun = (struct moved){ev->time, ev_end_time(ev), lane};
}

static void
enter(struct nester *nester, const struct ev_track *from, const struct ev *ev)
{
	const struct ev_track *track = fits(nester, from, ev) ? from : move_slice(nester, from, ev);

	if (!track)
		return;
	note_begin(row_of(nester, from), ev, track, track != from);

	struct nest_slice *parent = innermost(nester, track);
	struct nest_slice slice = {.start = ev->time, .end = ev_end_time(ev)};
	if (parent)
		parent->children += ev->duration;
	nester->visitor->enter(nester->visitor, track, ev, &slice, parent);
	BUF_PUSH(&row_of(nester, track)->open, slice);
}

static const struct ev_track *
lane_of_enclosing(struct nester *nester, const struct ev_track *track, ev_time time)
{
	/* A slice still contains the time at which it ends. */
	const struct nest_slice *here = leave_until(nester, track, time - 1);
	const struct moved *away = latest_moved(row_of(nester, track), time - 1);

	return away && (!here || away->start > here->start) ? away->lane : track;
}

static const struct ev_track *
lane_of_next(struct nester *nester, const struct ev_track *track, ev_time time)
{
	struct row *row = row_of(nester, track);

	if (row->last_begun.lane && row->last_begun.start == time)
		return row->last_begun.lane;
	row->awaited = true;
	return track;
}

static void
pass_on(struct nester *nester, const struct ev_track *track, const struct ev *ev, struct text bind)
{
	if (ev_is_flow(ev->kind))
		track = text_equal(bind, TEXT("next")) ? lane_of_next(nester, track, ev->time)
						       : lane_of_enclosing(nester, track, ev->time);
	leave_until(nester, track, ev->time - 1);
	nester->visitor->other(nester->visitor, track, ev);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct nester *nester = (struct nester *)sink;
	struct ev_attrs attrs;

	if (!ev_is_timed(ev->kind)) {
		ev_tracks_name(&nester->tracks, ev);
		if (nester->visitor->other)
			nester->visitor->other(nester->visitor, NULL, ev);
		return;
	}
	ev_attrs_of(ev, &attrs);

	const struct ev_track *track = own_track(nester, ev, ev_lane(&attrs));
	if (track && ev->kind == EV_SLICE)
		enter(nester, track, ev);
	else if (track && nester->visitor->other)
		pass_on(nester, track, ev, attrs.bind);
}

static void
end(struct ev_sink *sink)
{
	struct nester *nester = (struct nester *)sink;

	for (size_t i = 0; i < BUF_COUNT(&nester->rows, struct row); i++) {
		const struct ev_track *track = table_at(&nester->tracks.tracks, i);
		struct row *row = row_of(nester, track);

		leave_until(nester, track, EV_TIME_MAX);
		buf_free(&row->open);
		buf_free(&row->moved);
		buf_free(&row->spares);
	}
	nester->visitor->end(nester->visitor, &nester->tracks);
	ev_tracks_free(&nester->tracks);
	buf_free(&nester->rows);
	free(nester);
}

struct ev_sink *
nester_open(struct nest_visitor *visitor, struct diag *diag)
{
	struct nester *nester = visitor ? allocate(diag, sizeof *nester) : NULL;

	if (!nester) {
		if (visitor)
			visitor->end(visitor, &(struct ev_tracks){0});
		return NULL;
	}
	*nester = (struct nester){{put, end}, visitor, ev_tracks_new(diag), buf_new(diag)};
	return &nester->sink;
}
