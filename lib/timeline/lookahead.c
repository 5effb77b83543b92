/*
 * Events pass through a ring, in blocks. While one block is given to the rows, the next is
 * complete, and the one after that is being filled: by a job, if the sorter allows that.
 */
#include "timeline/lookahead.h"

#include "ev/store.h"
#include "run/job.h"
#include "store/event_key.h"

#define REACH 64 /* a slice is told only of slices that are fewer events after it than this */
#define LONGEST_QUEUED 1024 /* no slice is told of any beyond a longer record */

/* Looking ahead takes time. It stops after this many events, until some slices do overlap. */
#define ALWAYS_LOOKED_AT 50000

#define BLOCKS 4 /* of which three are in use */
#define SMALL_BLOCK 256 /* events that stay in the cache */
#define LARGE_BLOCK 8192 /* events that are worth a job */
#define MANY_TRACKS 10000 /* from here memory is at its peak, and large blocks would add to it */
#define BLOCK_DIGESTS (2 * REACH * LONGEST_QUEUED)

/* Events are numbered from 1. The two distances are to other events, or 0 for none. */
struct queued {
	ev_time start, end;
	uint32_t track;
	uint32_t digest_at, digest_len;
	uint8_t to_outer; /* back to the latest slice on its track that ends no earlier */
	uint8_t to_crossing; /* on to a longer slice that crosses its end */
	bool is_slice;
};

struct block {
	uint64_t first, last;
	char *digests;
	const char *long_digest; /* of the last event, still in the sorter; or NULL */
};

struct lookahead {
	struct job job;
	struct sorter *sorted;
	struct queued *ring;
	size_t block_size;
	uint32_t *latest; /* by track, the number of its latest slice, modulo 2^32 */
	struct block *filling;
	uint64_t added, last_wanted;
	uint64_t barrier; /* events up to this one are told of no more */
	bool has_ended;
};

ALWAYS_INLINE void
give(struct rows *rows, const struct queued *event, ev_time crossing_end, struct str digest)
{
	const struct ev_track *track = table_at(&rows->tracks->tracks, event->track);
	struct ev point;

	if (event->is_slice) {
		rows_add_slice(rows,
		    &(struct row_slice){event->start, event->end, crossing_end, track, digest});
		return;
	}
	ev_unpack(digest, &point);
	point.time = event->start;
	point.duration = 0;
	rows_add_point(rows, track, &point);
}

/* Takes the sorter's next event. A point is its own digest. */
ALWAYS_INLINE bool
take(struct sorter *sorted, struct queued *event, struct str *digest)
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
	*digest = str_after(record, RECORD_INDEX_SIZE);
	return true;
}

/* Tells the shorter slices whose ends the newest crosses. */
ALWAYS_INLINE void
mark_crossed(struct lookahead *lookahead, size_t mask, struct queued *slice, uint64_t newest)
{
	uint64_t reach = MIN(newest - lookahead->barrier, REACH);
	uint64_t distance = (uint32_t)newest - lookahead->latest[slice->track];

	lookahead->latest[slice->track] = (uint32_t)newest;
	while (distance < reach) {
		struct queued *earlier = &lookahead->ring[(newest - distance) & mask];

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

static void
fill(struct job *job)
{
	struct lookahead *lookahead = OWNER_OF(job, struct lookahead, job);
	struct block *block = lookahead->filling;
	const size_t mask = BLOCKS * lookahead->block_size - 1;
	uint64_t number = lookahead->added;
	uint64_t last = MIN(number + lookahead->block_size, lookahead->last_wanted);
	size_t used = 0;

	block->first = number + 1;
	block->long_digest = NULL;
	while (number < last && used <= BLOCK_DIGESTS - LONGEST_QUEUED) {
		struct queued *event = &lookahead->ring[(number + 1) & mask];
		struct str digest;

		if (!take(lookahead->sorted, event, &digest)) {
			lookahead->has_ended = true;
			break;
		}
		number++;
		event->to_outer = event->to_crossing = 0;
		event->digest_at = (uint32_t)used;
		event->digest_len = (uint32_t)digest.len;
		if (event->is_slice)
			mark_crossed(lookahead, mask, event, number);
		if (digest.len > LONGEST_QUEUED) {
			block->long_digest = digest.ptr;
			break;
		}
		put_padded(block->digests + used, digest.ptr, digest.len);
		used += digest.len;
	}
	lookahead->added = block->last = number;
}

static void
give_block(const struct lookahead *lookahead, const struct block *block, struct rows *rows)
{
	const struct queued *ring = lookahead->ring;
	const size_t mask = BLOCKS * lookahead->block_size - 1;

	for (uint64_t number = block->first; number <= block->last && !rows->rows.diag->stopped;
	     number++) {
		const struct queued *event = &ring[number & mask];
		const char *digest = event->digest_len > LONGEST_QUEUED
		    ? block->long_digest
		    : block->digests + event->digest_at;

		__builtin_prefetch(&ring[(number + 16) & mask]);
		give(rows, event, ring[(number + event->to_crossing) & mask].end,
		    (struct str){digest, event->digest_len});
	}
}

/* Goes on to the last event that is wanted, or to a long one, and gives the rows all of them. */
static void
look_ahead(struct lookahead *lookahead, char *digests, struct rows *rows)
{
	struct diag *diag = rows->rows.diag;
	struct block blocks[BLOCKS];
	uint64_t filled = 0;
	uint64_t given = 0;

	lookahead->barrier = lookahead->added;
	do {
		lookahead->filling = &blocks[filled % BLOCKS];
		lookahead->filling->digests =
		    digests + filled % BLOCKS * (BLOCK_DIGESTS + SCAN_SLACK);
		if (filled - given == 2 && lookahead->block_size == LARGE_BLOCK)
			job_start(diag, &lookahead->job);
		else
			fill(&lookahead->job);
		if (filled++ - given == 2)
			give_block(lookahead, &blocks[given++ % BLOCKS], rows);
		job_wait(diag, &lookahead->job);
	} while (!lookahead->has_ended && !lookahead->filling->long_digest &&
	    lookahead->added < lookahead->last_wanted);
	while (given < filled)
		give_block(lookahead, &blocks[given++ % BLOCKS], rows);
}

static void
replay(struct lookahead *lookahead, char *digests, struct rows *rows)
{
	struct queued event;
	struct str digest;

	while (!lookahead->has_ended && lookahead->added < ALWAYS_LOOKED_AT)
		look_ahead(lookahead, digests, rows);
	while (!rows->overlaps.len && take(lookahead->sorted, &event, &digest))
		give(rows, &event, event.end, digest);
	lookahead->last_wanted = UINT64_MAX;
	while (!lookahead->has_ended && rows->overlaps.len)
		look_ahead(lookahead, digests, rows);
}

void
lookahead_replay(struct sorter *sorted, struct rows *rows)
{
	struct diag *diag = rows->rows.diag;
	bool has_job = job_threads(diag) > 1 && sorter_is_in_memory(sorted) &&
	    table_count(&rows->tracks->tracks) < MANY_TRACKS;
	size_t block_size = has_job ? LARGE_BLOCK : SMALL_BLOCK;
	struct buf ring = buf_new(diag);
	struct buf digests = buf_new(diag);
	struct buf latest = buf_new(diag);

	if (buf_resize(&ring, BLOCKS * block_size * sizeof(struct queued)) &&
	    buf_resize(&digests, BLOCKS * (BLOCK_DIGESTS + SCAN_SLACK)) &&
	    BUF_SLOT(&latest, uint32_t, table_count(&rows->tracks->tracks)))
		replay(
		    &(struct lookahead){{fill}, sorted, BUF_ITEMS(&ring, struct queued), block_size,
			BUF_ITEMS(&latest, uint32_t), .last_wanted = ALWAYS_LOOKED_AT},
		    digests.data, rows);
	buf_free(&ring);
	buf_free(&digests);
	buf_free(&latest);
}
