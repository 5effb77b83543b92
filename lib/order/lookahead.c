#include "order/lookahead.h"

#include <stdlib.h>

#include "ev/store.h"
#include "order/event_key.h"

#define QUEUE_LENGTH 64
#define LONGEST_QUEUED 1024 /* a longer record goes on at once, after all that are queued */

/* Events are numbered from 1. */
struct queued {
	struct row_slice slice; /* of a point: its time, its track, and itself as the digest */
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

ALWAYS_INLINE void
give_first(struct lookahead *lookahead)
{
	const struct queued *first = &lookahead->queue[++lookahead->given % QUEUE_LENGTH];
	struct ev point;

	if (first->is_slice) {
		rows_add_slice(lookahead->rows, &first->slice);
		return;
	}
	ev_unpack(first->slice.digest, &point);
	point.time = first->slice.start;
	point.duration = 0;
	rows_add_point(lookahead->rows, first->slice.track, &point);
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

ALWAYS_INLINE void
add(struct lookahead *lookahead, struct event_place place, struct str record)
{
	if (lookahead->added - lookahead->given == QUEUE_LENGTH)
		give_first(lookahead);

	struct queued *last = &lookahead->queue[++lookahead->added % QUEUE_LENGTH];
	struct row_slice *slice = &last->slice;
	slice->track = table_at(&lookahead->rows->tracks->tracks, load_u32(record.ptr));
	slice->start = place.time;
	slice->end = slice->crossing_end = place.time + place.duration;
	last->is_slice = place.rank == RANK_SLICE;
	if (last->is_slice)
		last->outer = mark_crossed(lookahead, slice);

	record = str_after(record, RECORD_INDEX_SIZE);
	if (record.len > LONGEST_QUEUED) {
		slice->digest = record;
		give_all(lookahead);
		return;
	}
	put_padded(last->bytes, record.ptr, record.len);
	slice->digest = (struct str){last->bytes, record.len};
}

void
lookahead_replay(struct sorter *sorted, struct rows *rows)
{
	struct lookahead *lookahead = allocate(rows->rows.diag, sizeof *lookahead);
	struct sort_key key;

	if (!lookahead)
		return;
	lookahead->rows = rows;
	lookahead->latest = buf_new(rows->rows.diag);
	for (struct str record; sorter_next(sorted, &key, &record);)
		add(lookahead, event_place_of(key), record);
	if (!rows->rows.diag->stopped)
		give_all(lookahead);
	buf_free(&lookahead->latest);
	free(lookahead);
}
