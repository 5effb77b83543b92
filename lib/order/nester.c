#include "order/nester.h"

#include <stdlib.h>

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
	uint32_t last_lane; /* of a home: the highest in use */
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
	row = row_of(nester, track->home);
	row->last_lane = MAX(row->last_lane, lane);
	return track;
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

static void
push_spare(struct buf *spares, struct moved spare)
{
	size_t gap = BUF_COUNT(spares, struct moved);

	if (!BUF_SLOT(spares, struct moved, gap))
		return;

	struct moved *heap = BUF_ITEMS(spares, struct moved);
	for (; gap > 0 && spare.end < heap[(gap - 1) / 2].end; gap = (gap - 1) / 2)
		heap[gap] = heap[(gap - 1) / 2];
	heap[gap] = spare;
}

static const struct ev_track *
pop_spare(struct buf *spares)
{
	struct moved *heap = BUF_ITEMS(spares, struct moved);
	const struct ev_track *lane = heap->lane;
	size_t count = BUF_COUNT(spares, struct moved) - 1;
	size_t gap = 0;

	for (size_t child; (child = 2 * gap + 1) < count; gap = child) {
		child += child + 1 < count && heap[child + 1].end < heap[child].end;
		if (heap[count].end <= heap[child].end)
			break;
		heap[gap] = heap[child];
	}
	heap[gap] = heap[count];
	BUF_POP(spares, struct moved);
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
	const struct ev_track *lane = NULL;
	struct buf *spares = &row_of(nester, from)->spares;

	if (spares->len && BUF_ITEMS(spares, struct moved)->end <= ev->time)
		lane = pop_spare(spares);
	/* The stream may have put slices of its own on any lane. */
	while (!lane || !fits(nester, lane, ev)) {
		lane = find_track(nester, ev, ++row_of(nester, from->home)->last_lane);
		if (!lane)
			return NULL;
	}
	push_spare(&row_of(nester, from)->spares, (struct moved){ev->time, ev_end_time(ev), lane});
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

static void
enter(struct nester *nester, const struct ev_track *track, const struct ev *ev)
{
	if (!fits(nester, track, ev) && !(track = move_slice(nester, track, ev)))
		return;

	struct nest_slice *parent = innermost(nester, track);
	struct nest_slice slice = {.start = ev->time, .end = ev_end_time(ev)};
	if (parent)
		parent->children += ev->duration;
	nester->visitor->enter(nester->visitor, track, ev, &slice, parent);
	BUF_PUSH(&row_of(nester, track)->open, slice);
}

static void
pass_on(struct nester *nester, const struct ev_track *track, const struct ev *ev, bool binds_here)
{
	/* A slice still contains the time at which it ends. */
	const struct nest_slice *here = leave_until(nester, track, ev->time - 1);
	const struct moved *away = latest_moved(row_of(nester, track), ev->time - 1);

	if (binds_here && away && (!here || away->start > here->start)) {
		track = away->lane;
		leave_until(nester, track, ev->time - 1);
	}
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

	const struct ev_track *track = find_track(nester, ev, ev_lane(&attrs));
	if (track && ev->kind == EV_SLICE)
		enter(nester, track, ev);
	else if (track && nester->visitor->other)
		pass_on(nester, track, ev, ev_is_flow(ev->kind) && !attrs.bind.len);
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
