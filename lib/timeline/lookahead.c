#include "timeline/lookahead.h"

#include <stdlib.h>

#include "ev/store.h"
#include "store/event_key.h"

#define REACH 64 /* a slice is told only of slices that are fewer events after it than this */
#define LONGEST_QUEUED 1024 /* no slice is told of any beyond a longer record */

/* Looking ahead takes time. It stops after this many events, until some slices do overlap. */
#define ALWAYS_LOOKED_AT 50000

/* Events are numbered from 1. The two distances are to other events, or 0 for none. */
struct queued {
	ev_time start, end;
	uint32_t track;
	uint32_t excerpt_len;
	uint8_t to_outer; /* back to the latest slice on its track that ends no earlier */
	uint8_t to_crossing; /* on to a longer slice that crosses its end */
	bool is_slice;
};

/* The last events that were taken wait in a ring, at their numbers modulo its size. */
struct lookahead {
	struct queued ring[REACH];
	char excerpts[REACH][LONGEST_QUEUED + SCAN_SLACK];
	uint64_t added, given;
	uint32_t latest[]; /* by track, the number of its latest slice, modulo 2^32 */
};

ALWAYS_INLINE void
give(struct rows *rows, const struct queued *event, ev_time crossing_end, struct str excerpt)
{
	const struct ev_track *track = table_at(&rows->tracks->tracks, event->track);
	struct ev point;

	if (event->is_slice) {
		rows_add_slice(rows,
		    &(struct row_slice){event->start, event->end, crossing_end, track, excerpt});
		return;
	}
	ev_unpack(excerpt, &point);
	point.time = event->start;
	point.duration = 0;
	rows_add_point(rows, track, &point);
}

/* Takes the sorter's next event. A point is its own excerpt. */
ALWAYS_INLINE bool
take(struct sorter *sorted, struct queued *event, struct str *excerpt)
{
	struct sort_key key;
	struct str record;

	if (!sorter_next(sorted, &key, &record))
		return false;

	struct event_place place = event_place_of(key);
	event->start = place.time;
	event->end = place.time + place.duration;
	event->track = load_u32(record.ptr);
	event->is_slice = place.rank == RANK_SLICE;
	*excerpt = str_after(record, RECORD_INDEX_SIZE);
	return true;
}

/* Tells the shorter slices whose ends the newest crosses. */
ALWAYS_INLINE void
mark_crossed(struct lookahead *lookahead, struct queued *slice, uint64_t newest)
{
	uint64_t reach = newest - lookahead->given;
	uint64_t distance = (uint32_t)newest - lookahead->latest[slice->track];

	lookahead->latest[slice->track] = (uint32_t)newest;
	while (distance < reach) {
		struct queued *earlier = &lookahead->ring[(newest - distance) % REACH];

		if (earlier == slice || earlier->track != slice->track)
			return; /* the numbers have gone round since */
		if (earlier->end >= slice->end) {
			slice->to_outer = (uint8_t)distance;
			return;
		}
		if (earlier->end > slice->start &&
		    earlier->end - earlier->start < slice->end - slice->start)
			earlier->to_crossing = (uint8_t)distance;
		distance += earlier->to_outer ? earlier->to_outer : REACH;
	}
}

ALWAYS_INLINE void
give_oldest(struct lookahead *lookahead, const char *excerpt, struct rows *rows)
{
	uint64_t number = ++lookahead->given;
	const struct queued *event = &lookahead->ring[number % REACH];

	give(rows, event, lookahead->ring[(number + event->to_crossing) % REACH].end,
	    (struct str){
		excerpt ? excerpt : lookahead->excerpts[number % REACH], event->excerpt_len});
}

/* Gives the rows all up to event `last`, or to a long one. False once the sorter has ended. */
static bool
look_ahead(struct lookahead *lookahead, uint64_t last, struct sorter *sorted, struct rows *rows)
{
	struct str excerpt = {0};
	bool has_more = true;

	while (lookahead->added < last && excerpt.len <= LONGEST_QUEUED) {
		size_t slot = (lookahead->added + 1) % REACH;
		struct queued *event = &lookahead->ring[slot];

		if (lookahead->added - lookahead->given == REACH)
			give_oldest(lookahead, NULL, rows);
		if (!(has_more = take(sorted, event, &excerpt)))
			break;
		lookahead->added++;
		event->to_outer = event->to_crossing = 0;
		event->excerpt_len = (uint32_t)excerpt.len;
		if (event->is_slice)
			mark_crossed(lookahead, event, lookahead->added);
		if (excerpt.len <= LONGEST_QUEUED)
			put_padded(lookahead->excerpts[slot], excerpt.ptr, excerpt.len);
	}
	while (lookahead->given < lookahead->added && !rows->rows.diag->stopped) {
		bool is_long =
		    lookahead->given + 1 == lookahead->added && excerpt.len > LONGEST_QUEUED;

		give_oldest(lookahead, is_long ? excerpt.ptr : NULL, rows);
	}
	return has_more;
}

void
lookahead_replay(struct sorter *sorted, struct rows *rows)
{
	struct lookahead *lookahead = allocate(rows->rows.diag,
	    sizeof *lookahead + table_count(&rows->tracks->tracks) * sizeof *lookahead->latest);
	bool has_more = lookahead;
	struct queued event;
	struct str excerpt;

	while (has_more && lookahead->added < ALWAYS_LOOKED_AT)
		has_more = look_ahead(lookahead, ALWAYS_LOOKED_AT, sorted, rows);
	while (has_more && !rows->overlaps.len && (has_more = take(sorted, &event, &excerpt)))
		give(rows, &event, event.end, excerpt);
	while (has_more)
		has_more = look_ahead(lookahead, UINT64_MAX, sorted, rows);
	free(lookahead);
}
