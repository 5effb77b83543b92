/*
 * Keeping lanes and child tracks under their own track, though JSON has only a flat list of
 * threads. Viewers order those by sort index, and older ones by tid.
 */
#include "format/chrome/write/encoder.h"

/* Deeper tracks, and those in a cycle, are ordered as if they were at this depth. */
#define MOST_DEPTH 8

struct placed {
	const struct ev_track *track;
	const struct buf *tids;
};

/* From the track's lane 0 up to the outermost. Returns how many. */
static size_t
find_path(const struct ev_track *track, const struct ev_track **path)
{
	size_t depth = 0;

	for (track = track->home; track && depth < MOST_DEPTH; track = track->parent)
		path[depth++] = track;
	return depth;
}

static int
compare(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int
compare_placed(const void *left, const void *right)
{
	const struct placed *a = left;
	const struct placed *b = right;
	const uint32_t *tids = BUF_ITEMS(a->tids, uint32_t);
	const struct ev_track *a_path[MOST_DEPTH];
	const struct ev_track *b_path[MOST_DEPTH];
	size_t i = find_path(a->track, a_path);
	size_t j = find_path(b->track, b_path);

	if (a->track->process != b->track->process)
		return compare(
		    (int64_t)a->track->process->index, (int64_t)b->track->process->index);
	for (; i && j; i--, j--) {
		const struct ev_track *x = a_path[i - 1];
		const struct ev_track *y = b_path[j - 1];

		if (x->naming.sort != y->naming.sort)
			return compare(x->naming.sort, y->naming.sort);
		if (x != y)
			return compare(tids[x->index], tids[y->index]);
	}
	return i != j ? compare((int64_t)i, (int64_t)j) : compare(a->track->lane, b->track->lane);
}

void
chrome_order_tracks(struct encoder *encoder)
{
	const struct table *tracks = &encoder->tracks.tracks;
	struct buf needs_order = buf_new(encoder->out->diag); /* of bool, by process */
	struct buf tids = buf_new(encoder->out->diag);
	struct buf list = buf_new(encoder->out->diag);

	TABLE_EACH (const struct ev_track, track, tracks) {
		bool *needs = BUF_SLOT(&needs_order, bool, track->process->index);
		uint32_t tid = chrome_tid(encoder, track);

		BUF_PUSH(&tids, tid);
		if (needs)
			*needs |= track->lane || track->parent;
	}
	for (size_t i = 0; i < table_count(tracks) && !list.diag->stopped; i++) {
		struct placed placed = {table_at(tracks, i), &tids};

		if (needs_order.len && BUF_ITEMS(&needs_order, bool)[placed.track->process->index])
			BUF_PUSH(&list, placed);
	}
	BUF_SORT(&list, struct placed, compare_placed);
	for (size_t i = 0; i < BUF_COUNT(&list, struct placed); i++)
		chrome_write_place(encoder, BUF_ITEMS(&list, struct placed)[i].track, (int64_t)i);
	BUFS_FREE(&needs_order, &tids, &list);
}
