#include "order/rows.h"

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
	ev_time last_start;
	const struct ev_track *last_lane; /* of the outermost slice at that start, moved or not */
	bool awaited;
};

static struct row *
row_of(const struct rows *rows, const struct ev_track *track)
{
	return &BUF_ITEMS(&rows->rows, struct row)[track->index];
}

/* Gives a track its row, and so its home too. That may move the others. NULL without memory. */
static struct row *
make_row(struct rows *rows, const struct ev_track *track)
{
	struct row *row = track ? BUF_SLOT(&rows->rows, struct row, track->index) : NULL;

	if (row && row->use == ROW_UNUSED)
		row->open = row->moved = row->spares = buf_new(rows->rows.diag);
	return row;
}

/* The lowest lane of a track that nothing has used. */
static const struct ev_track *
take_new_lane(struct rows *rows, const struct ev_track *home)
{
	for (;;) {
		const struct ev_track *lane = ev_tracks_add(
		    rows->tracks, home->process->id, home->id, ++row_of(rows, home)->last_taken);
		struct row *row = make_row(rows, lane);

		if (!row)
			return NULL;
		if (row->use == ROW_UNUSED) {
			row->use = ROW_TAKEN;
			return lane;
		}
	}
}

static const struct ev_track *
claim_track(struct rows *rows, const struct ev_track *track)
{
	struct row *row = make_row(rows, track);

	if (!row)
		return NULL;
	if (row->use != ROW_TAKEN) {
		row->use = ROW_OWN;
		return track;
	}
	if (!row->stand_in) {
		const struct ev_track *stand_in = take_new_lane(rows, track->home);

		row_of(rows, track)->stand_in = stand_in;
	}
	return row_of(rows, track)->stand_in;
}

/* Were the stream to share a lane with moved slices, it would get false parents and flows. */
ALWAYS_INLINE const struct ev_track *
own_track(struct rows *rows, const struct ev_track *track)
{
	bool is_own = track->index * sizeof(struct row) < rows->rows.len &&
	    row_of(rows, track)->use == ROW_OWN;

	return is_own ? track : claim_track(rows, track);
}

/* Leaves the slices that end at `time` or before, and returns the innermost that is left. */
ALWAYS_INLINE const struct nest_slice *
leave_until(struct rows *rows, const struct ev_track *track, ev_time time)
{
	struct buf *open = &row_of(rows, track)->open;

	for (; open->len; BUF_POP(open, struct nest_slice)) {
		const struct nest_slice *slice = BUF_LAST(open, struct nest_slice);

		if (slice->end > time)
			return slice;
		if (rows->visitor->leave)
			rows->visitor->leave(rows->visitor, track, slice);
	}
	return NULL;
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
fits_in(const struct nest_slice *outer, ev_time end)
{
	return !outer || end <= outer->end;
}

/* The spare lane that has been free the longest, else a new one. */
static const struct ev_track *
take_spare_lane(struct rows *rows, const struct ev_track *from, ev_time start, ev_time end)
{
	struct buf *spares = &row_of(rows, from)->spares;
	const struct ev_track *lane = spares->len && BUF_ITEMS(spares, struct moved)->end <= start
	    ? pop_spare(spares)
	    : take_new_lane(rows, from->home);
	struct moved spare = {start, end, lane};

	if (lane)
		heap_push(&row_of(rows, from)->spares, &spare, sizeof spare, ends_earlier);
	return lane;
}

/* A flow that is already out cannot follow: holding it back would spoil the order. */
static void
warn_of_flow(struct diag *diag, ev_time time)
{
	char digits[NUMBER_SIZE];

	*put_nanoseconds(digits, time) = '\0';
	diag_warn(diag, "order.flows_left_behind",
	    "the slice at %s ns moved to a lane without the earlier flow that has @bind=next",
	    digits);
}

static NOINLINE const struct ev_track *
move_slice(struct rows *rows, const struct ev_track *from, ev_time start, ev_time end)
{
	const struct moved *outer = latest_moved(row_of(rows, from), start);
	const struct ev_track *lane = outer && fits_in(leave_until(rows, outer->lane, start), end)
	    ? outer->lane
	    : take_spare_lane(rows, from, start, end);

	if (lane)
		remember_move(row_of(rows, from), (struct moved){start, end, lane});
	if (row_of(rows, from)->awaited)
		warn_of_flow(rows->rows.diag, start);
	return lane;
}

void
rows_add_slice(struct rows *rows, const struct ev_track *track, ev_time start, ev_time end,
    const struct str *digest)
{
	const struct ev_track *from = track = own_track(rows, track);

	if (from && !fits_in(leave_until(rows, from, start), end) &&
	    (track = move_slice(rows, from, start, end)))
		leave_until(rows, track, start);
	if (!track)
		return;

	struct row *row = row_of(rows, from);
	row->awaited = false;
	if (!row->last_lane || row->last_start != start) {
		row->last_lane = track;
		row->last_start = start;
	}

	struct buf *open = &row_of(rows, track)->open;
	struct nest_slice *slice = BUF_NEW(open, struct nest_slice);
	if (!slice)
		return;
	slice->start = start;
	slice->end = end;
	rows->visitor->enter(
	    rows->visitor, track, *digest, slice, open->len > sizeof *slice ? slice - 1 : NULL);
}

static const struct ev_track *
lane_of_enclosing(struct rows *rows, const struct ev_track *track, ev_time time)
{
	/* A slice still contains the time at which it ends. */
	const struct nest_slice *here = leave_until(rows, track, time - 1);
	const struct moved *away = latest_moved(row_of(rows, track), time - 1);

	return away && (!here || away->start > here->start) ? away->lane : track;
}

static const struct ev_track *
lane_of_next(struct rows *rows, const struct ev_track *track, ev_time time)
{
	struct row *row = row_of(rows, track);

	if (row->last_lane && row->last_start == time)
		return row->last_lane;
	row->awaited = true;
	return track;
}

void
rows_add_point(struct rows *rows, const struct ev_track *track, const struct ev *ev)
{
	if (!(track = own_track(rows, track)))
		return;
	if (ev_is_flow(ev->kind))
		track = ev_binds_next(ev) ? lane_of_next(rows, track, ev->time)
					  : lane_of_enclosing(rows, track, ev->time);
	leave_until(rows, track, ev->time - 1);
	rows->visitor->point(rows->visitor, track, ev);
}

void
rows_finish(struct rows *rows)
{
	for (size_t i = 0; i < BUF_COUNT(&rows->rows, struct row); i++) {
		const struct ev_track *track = table_at(&rows->tracks->tracks, i);
		struct row *row = row_of(rows, track);

		leave_until(rows, track, EV_TIME_MAX);
		buf_free(&row->open);
		buf_free(&row->moved);
		buf_free(&row->spares);
	}
	buf_free(&rows->rows);
}
