#include "timeline/rows.h"

#include "base/heap.h"
#include "ev/args.h"

/* A slice looks for its parent among this many of the slices that were moved last. */
#define MOST_MOVES_SEARCHED 16

/* Up to this many, slices that have ended wait for the next event of their row. */
#define FEW_SLICES 1024

/* A slice that was moved, and where to. */
struct move {
	ev_time start, end;
	const struct ev_track *lane;
};

/* A link is an index plus 1, or 0 for none. */
struct row {
	uint32_t innermost; /* links to rows->slices */
	uint32_t overlaps; /* links to rows->overlaps */
	uint8_t use;
	bool is_awaited; /* by a flow with @bind=next */
};

enum { ROW_UNUSED, ROW_OF_STREAM, ROW_OF_NESTER };

struct overlaps {
	struct buf moves; /* away from this row, in order of start; some may have ended */
	size_t moves_alive; /* at the last count */
	struct move outermost; /* of those with the latest start */
	struct buf spares; /* of move: a heap of the outermost on each spare lane, by end */
	const struct ev_track *stand_in; /* of a nester's row: where the stream's events go */
	uint32_t last_lane; /* of a home: the highest that the nester has tried */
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
	return track ? BUF_SLOT(&rows->rows, struct row, track->index) : NULL;
}

static struct nest_slice *
slice_at(const struct rows *rows, uint32_t link)
{
	return link ? &BUF_ITEMS(&rows->slices, struct nest_slice)[link - 1] : NULL;
}

static struct overlaps *
overlaps_of(const struct rows *rows, const struct ev_track *track)
{
	uint32_t link = row_of(rows, track)->overlaps;

	return link ? &BUF_ITEMS(&rows->overlaps, struct overlaps)[link - 1] : NULL;
}

/* This too may move the others, and is NULL without memory. */
static struct overlaps *
make_overlaps(struct rows *rows, const struct ev_track *track)
{
	struct buf empty = buf_new(rows->rows.diag);
	struct overlaps *overlaps = overlaps_of(rows, track);

	if (!overlaps && (overlaps = BUF_NEW(&rows->overlaps, struct overlaps))) {
		*overlaps = (struct overlaps){.moves = empty, .spares = empty};
		row_of(rows, track)->overlaps =
		    (uint32_t)BUF_COUNT(&rows->overlaps, struct overlaps);
	}
	return overlaps;
}

/* The lowest lane of a track that nothing has used. */
static const struct ev_track *
take_new_lane(struct rows *rows, const struct ev_track *home)
{
	for (struct overlaps *overlaps = make_overlaps(rows, home); overlaps;) {
		const struct ev_track *lane =
		    ev_tracks_add(rows->tracks, home->process->id, home->id, ++overlaps->last_lane);
		struct row *row = make_row(rows, lane);

		if (!row)
			break;
		if (row->use == ROW_UNUSED) {
			row->use = ROW_OF_NESTER;
			return lane;
		}
	}
	return NULL;
}

static NOINLINE const struct ev_track *
claim_track(struct rows *rows, const struct ev_track *track)
{
	struct row *row = make_row(rows, track);

	if (row && row->use != ROW_OF_NESTER) {
		row->use = ROW_OF_STREAM;
		return track;
	}
	if (!row || !make_overlaps(rows, track))
		return NULL;
	if (!overlaps_of(rows, track)->stand_in) {
		const struct ev_track *stand_in = take_new_lane(rows, track->home);

		overlaps_of(rows, track)->stand_in = stand_in;
	}
	return overlaps_of(rows, track)->stand_in;
}

/* The row of a track that the stream has used already, or NULL. */
ALWAYS_INLINE struct row *
known_row(const struct rows *rows, const struct ev_track *track)
{
	struct row *row =
	    track->index * sizeof(struct row) < rows->rows.len ? row_of(rows, track) : NULL;

	return row && row->use == ROW_OF_STREAM ? row : NULL;
}

/* Were the stream to share a lane with moved slices, it would get false parents and flows. */
ALWAYS_INLINE const struct ev_track *
own_track(struct rows *rows, const struct ev_track *track)
{
	return known_row(rows, track) ? track : claim_track(rows, track);
}

/* Leaves the slices that end at `time` or before, and returns the innermost that is left. */
ALWAYS_INLINE const struct nest_slice *
leave_row_until(struct rows *rows, struct row *row, const struct ev_track *track, ev_time time)
{
	struct nest_slice *slices = BUF_ITEMS(&rows->slices, struct nest_slice);

	for (uint32_t link; (link = row->innermost);) {
		struct nest_slice *slice = &slices[link - 1];

		if (slice->end > time)
			return slice;
		row->innermost = slice->link;
		slice->link = rows->first_unused;
		rows->first_unused = link;
		if (rows->visitor->leave)
			rows->visitor->leave(rows->visitor, track, slice);
	}
	return NULL;
}

static const struct nest_slice *
leave_until(struct rows *rows, const struct ev_track *track, ev_time time)
{
	return leave_row_until(rows, row_of(rows, track), track, time);
}

/* Provides an unused slice. Many short-lived threads must not each keep theirs. */
static NOINLINE bool
make_room(struct rows *rows, ev_time now)
{
	size_t count = BUF_COUNT(&rows->slices, struct nest_slice);

	if (count >= MAX(2 * rows->open_at_last_look, (size_t)FEW_SLICES)) {
		for (uint32_t link = 1; link <= count; link++)
			leave_until(rows,
			    table_at(&rows->tracks->tracks, slice_at(rows, link)->row), now - 1);
		rows->open_at_last_look = count;
		for (uint32_t link = rows->first_unused; link; link = slice_at(rows, link)->link)
			rows->open_at_last_look--;
	}
	if (!rows->first_unused && BUF_SLOT(&rows->slices, struct nest_slice, count))
		rows->first_unused = (uint32_t)count + 1;
	return rows->first_unused;
}

/* There must be an unused slice. */
ALWAYS_INLINE void
enter(struct rows *rows, const struct ev_track *track, const struct row_slice *given)
{
	struct row *row = row_of(rows, track);
	uint32_t link = rows->first_unused;
	struct nest_slice *slice = &BUF_ITEMS(&rows->slices, struct nest_slice)[link - 1];

	rows->first_unused = slice->link;
	slice->start = given->start;
	slice->end = given->end;
	slice->link = row->innermost;
	slice->row = track->index;
	row->innermost = link;
	rows->visitor->enter(
	    rows->visitor, track, given->excerpt, slice, slice_at(rows, slice->link));
}

/* The latest-begun slice that was moved from a row and ends after `time`. */
static const struct move *
latest_move(struct overlaps *overlaps, ev_time time)
{
	if (!overlaps)
		return NULL;
	while (overlaps->moves.len && BUF_LAST(&overlaps->moves, struct move)->end <= time)
		BUF_POP(&overlaps->moves, struct move);
	return overlaps->moves.len ? BUF_LAST(&overlaps->moves, struct move) : NULL;
}

static NOINLINE void
forget_ended_moves(struct overlaps *overlaps, ev_time time)
{
	struct move *alive = BUF_ITEMS(&overlaps->moves, struct move);

	overlaps->moves_alive = 0;
	BUF_EACH (const struct move, move, &overlaps->moves) {
		if (move->end >= time)
			alive[overlaps->moves_alive++] = *move;
	}
	overlaps->moves.len = overlaps->moves_alive * sizeof *alive;
}

static void
remember_move(struct overlaps *overlaps, const struct row_slice *slice, const struct ev_track *lane)
{
	if (BUF_COUNT(&overlaps->moves, struct move) > 2 * overlaps->moves_alive)
		forget_ended_moves(overlaps, slice->start);

	struct move *move = BUF_NEW(&overlaps->moves, struct move);
	if (move)
		*move = (struct move){slice->start, slice->end, lane};
	if (!overlaps->outermost.lane || overlaps->outermost.start != slice->start)
		overlaps->outermost = (struct move){slice->start, slice->end, lane};
}

static bool
ends_earlier(const void *a, const void *b)
{
	return ((const struct move *)a)->end < ((const struct move *)b)->end;
}

/* The spare lane that has been free the longest, else a new one. */
static NOINLINE const struct ev_track *
take_spare_lane(struct rows *rows, const struct ev_track *from, const struct row_slice *slice)
{
	if (!make_overlaps(rows, from))
		return NULL;

	struct buf *spares = &overlaps_of(rows, from)->spares;
	struct move spare = {slice->start, slice->end, NULL};
	if (spares->len && BUF_ITEMS(spares, struct move)->end <= slice->start) {
		spare.lane = BUF_ITEMS(spares, struct move)->lane;
		heap_pop(spares, sizeof spare, ends_earlier);
	} else if (!(spare.lane = take_new_lane(rows, from->home))) {
		return NULL;
	}
	heap_push(&overlaps_of(rows, from)->spares, &spare, sizeof spare, ends_earlier);
	return spare.lane;
}

static bool
fits_in(const struct nest_slice *outer, ev_time end)
{
	return !outer || end <= outer->end;
}

/* Where a slice goes: a lane, and the slice there that it is inside, or NULL. */
struct place {
	const struct ev_track *lane;
	const struct nest_slice *parent;
};

static struct place
place_on(struct rows *rows, const struct ev_track *lane, ev_time time)
{
	return (struct place){lane, lane ? leave_until(rows, lane, time) : NULL};
}

/* In the latest-begun slice that this one lies inside, if that was moved; else `here`. */
static struct place
place_in_parent(struct rows *rows, struct place here, const struct row_slice *slice)
{
	struct overlaps *overlaps = overlaps_of(rows, here.lane);
	const struct move *last = latest_move(overlaps, slice->start);
	size_t count = last ? BUF_COUNT(&overlaps->moves, struct move) : 0;

	for (size_t i = 0; i < MIN(count, MOST_MOVES_SEARCHED); i++) {
		const struct move *move = last - i;

		if (here.parent && here.parent->end >= slice->end &&
		    here.parent->start > move->start)
			break;
		if (move->end <= slice->start || move->end < slice->end)
			continue;

		struct place there = place_on(rows, move->lane, slice->start);
		if (fits_in(there.parent, slice->end))
			return there;
	}
	return here;
}

/* A flow that is already out cannot follow: holding it back would spoil the order. */
COLD static void
warn_of_flow(struct diag *diag, ev_time time)
{
	char digits[NUMBER_SIZE];

	*put_nanoseconds(digits, time) = '\0';
	diag_warn(diag, "order.flows_left_behind",
	    "the slice at %s ns moved to a lane without the earlier flow that has @bind=next",
	    digits);
}

/* A slice also gives way to a longer one that crosses its end, so that one keeps their parent. */
static bool
needs_spare_lane(const struct nest_slice *parent, const struct row_slice *slice)
{
	return parent &&
	    (slice->end > parent->end ||
		(slice->crossing_end > slice->end && slice->crossing_end <= parent->end));
}

FLATTEN void
rows_add_slice(struct rows *rows, const struct row_slice *slice)
{
	const struct ev_track *from = own_track(rows, slice->track);

	if (!from)
		return;

	struct place place = place_in_parent(rows, place_on(rows, from, slice->start), slice);
	if (needs_spare_lane(place.parent, slice))
		place = place_on(rows, take_spare_lane(rows, from, slice), slice->start);
	if (place.lane && place.lane != from) {
		remember_move(overlaps_of(rows, from), slice, place.lane);
		if (row_of(rows, from)->is_awaited)
			warn_of_flow(rows->rows.diag, slice->start);
	}
	row_of(rows, from)->is_awaited = false;
	if (place.lane && (rows->first_unused || make_room(rows, slice->start)))
		enter(rows, place.lane, slice);
}

static const struct ev_track *
lane_of_enclosing(struct rows *rows, const struct ev_track *track, ev_time time)
{
	/* A slice still contains the time at which it ends. */
	const struct nest_slice *here = leave_until(rows, track, time - 1);
	const struct move *away = latest_move(overlaps_of(rows, track), time - 1);

	return away && (!here || away->start >= here->start) ? away->lane : track;
}

static const struct ev_track *
lane_of_next(struct rows *rows, const struct ev_track *track, ev_time time)
{
	const struct nest_slice *here = slice_at(rows, row_of(rows, track)->innermost);
	const struct overlaps *overlaps = overlaps_of(rows, track);

	if (here && here->start == time)
		return track;
	if (overlaps && overlaps->outermost.lane && overlaps->outermost.start == time)
		return overlaps->outermost.lane;
	row_of(rows, track)->is_awaited = true;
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
	for (size_t i = 0; i < BUF_COUNT(&rows->rows, struct row); i++)
		leave_until(rows, table_at(&rows->tracks->tracks, i), EV_TIME_MAX);
	BUF_EACH (struct overlaps, overlaps, &rows->overlaps)
		BUFS_FREE(&overlaps->moves, &overlaps->spares);
	BUFS_FREE(&rows->rows, &rows->overlaps, &rows->slices);
}
