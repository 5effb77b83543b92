#include "order/lookahead.h"

#include <stdlib.h>

#include "ev/store.h"
#include "order/event_key.h"

#define QUEUE_LENGTH 64
#define LONGEST_QUEUED 1024 /* a longer record goes on at once, after all that are queued */

/* Looking ahead takes time. It stops after this many events, until some slices do overlap. */
#define ALWAYS_LOOKED_AT 50000

/* Events are numbered from 1. */
struct queued {
	struct row_slice slice;
	uint64_t outer; /* the number of the latest slice on its track that ends no earlier */
	bool is_slice;
	char bytes[LONGEST_QUEUED + SCAN_SLACK];
};

struct lookahead {
	struct rows *rows;
	struct buf latest; /* by track, the number of its latest slice */
	uint64_t added, given;
	struct queued queue[QUEUE_LENGTH];
};

/* False for a point, which comes with its time, its track, and itself as the digest. */
ALWAYS_INLINE bool
unpack(const struct rows *rows, struct sort_key key, struct str record, struct row_slice *slice)
{
	struct event_place place = event_place_of(key);

	slice->track = table_at(&rows->tracks->tracks, load_u32(record.ptr));
	slice->start = place.time;
	slice->end = slice->crossing_end = place.time + place.duration;
	slice->digest = str_after(record, RECORD_INDEX_SIZE);
	return place.rank == RANK_SLICE;
}

ALWAYS_INLINE void
give(struct rows *rows, const struct row_slice *slice, bool is_slice)
{
	struct ev point;

	if (is_slice) {
		rows_add_slice(rows, slice);
		return;
	}
	ev_unpack(slice->digest, &point);
	point.time = slice->start;
	point.duration = 0;
	rows_add_point(rows, slice->track, &point);
}

ALWAYS_INLINE void
give_first(struct lookahead *lookahead)
{
	const struct queued *first = &lookahead->queue[++lookahead->given % QUEUE_LENGTH];

	give(lookahead->rows, &first->slice, first->is_slice);
}

static NOINLINE void
give_all(struct lookahead *lookahead)
{
	while (lookahead->given < lookahead->added)
		give_first(lookahead);
}

/* Tells the shorter slices whose ends the newest crosses, and returns its `outer`. */
ALWAYS_INLINE uint64_t
mark_crossed(struct lookahead *lookahead, const struct row_slice *slice)
{
	uint64_t *latest = BUF_SLOT(&lookahead->latest, uint64_t, slice->track->index);
	uint64_t number = latest ? *latest : 0;

	while (number > lookahead->given) {
		struct queued *queued = &lookahead->queue[number % QUEUE_LENGTH];
		struct row_slice *earlier = &queued->slice;

		if (earlier->end >= slice->end)
			break;
		if (earlier->end > slice->start &&
		    earlier->end - earlier->start < slice->end - slice->start)
			earlier->crossing_end = slice->end;
		number = queued->outer;
	}
	if (latest)
		*latest = lookahead->added;
	return number;
}

static NOINLINE void
add(struct lookahead *lookahead, struct sort_key key, struct str record)
{
	if (lookahead->added - lookahead->given == QUEUE_LENGTH)
		give_first(lookahead);

	struct queued *last = &lookahead->queue[++lookahead->added % QUEUE_LENGTH];
	struct str *digest = &last->slice.digest;
	if ((last->is_slice = unpack(lookahead->rows, key, record, &last->slice)))
		last->outer = mark_crossed(lookahead, &last->slice);
	if (digest->len > LONGEST_QUEUED || lookahead->added == ALWAYS_LOOKED_AT) {
		give_all(lookahead);
		return;
	}
	put_padded(last->bytes, digest->ptr, digest->len);
	digest->ptr = last->bytes;
}

void
lookahead_replay(struct sorter *sorted, struct rows *rows)
{
	struct lookahead *lookahead = allocate(rows->rows.diag, sizeof *lookahead);
	struct row_slice slice;
	struct sort_key key;

	if (!lookahead)
		return;
	lookahead->rows = rows;
	lookahead->latest = buf_new(rows->rows.diag);
	for (struct str record; sorter_next(sorted, &key, &record);) {
		if (lookahead->added < ALWAYS_LOOKED_AT || rows->overlaps.len)
			add(lookahead, key, record);
		else
			give(rows, &slice, unpack(rows, key, record, &slice));
	}
	if (!rows->rows.diag->stopped)
		give_all(lookahead);
	buf_free(&lookahead->latest);
	free(lookahead);
}
