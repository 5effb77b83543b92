#include "timeline/replay.h"

#include <stdlib.h>

#include "ev/store.h"
#include "run/queue.h"
#include "timeline/rows.h"

#define REACH 64 /* a slice is told only of slices that are fewer events after it than this */
#define LONGEST_CARRIED 1024 /* and of none beyond a longer excerpt */

#define BLOCK_SIZE (128 * KIB)
#define BLOCKS_OF_A_PART 3

/* Each part has its own tracks and sums, so dividing pays only for many events on few tracks. */
#define MOST_PARTS 8
#define LEAST_DIVIDED_EVENTS 50000
#define MOST_DIVIDED_TRACKS 10000

/* The two distances are to other events of its part, or 0 for none. */
struct sorted_event {
	ev_time start, end;
	uint32_t number; /* among all events, modulo 2^32 */
	uint32_t track, excerpt_len;
	uint8_t to_outer; /* back to the latest slice on its track that ends no earlier */
	uint8_t to_crossing; /* on to a longer slice that crosses its end */
	bool is_slice;
};

struct nest_job {
	struct queue_job job;
	struct buf events, excerpts;
	size_t count; /* any further events are only looked at */
};

struct part {
	struct buf events, excerpts; /* of the block that is being filled */
	uint32_t added; /* modulo 2^32 */
	uint64_t load; /* of its tracks */
	struct queue queue;

	/* The jobs'. An undivided visitor has the collector's tracks and diag. */
	struct diag diag;
	struct ev_tracks tracks;
	struct rows rows;
};

/* Where a track's events go. */
struct route {
	struct part *part;
	uint32_t track; /* its index there */
	uint32_t latest; /* the part's `added` at its latest slice */
};

struct replay {
	struct buf routes; /* by track */
	struct buf owners; /* pointers to parts by process, if that is how they are divided */
	uint32_t number, reach; /* of the event in hand */
	struct diag diag;
	size_t part_count;
	struct part parts[];
};

static void
nest_block(struct queue_job *base)
{
	const struct nest_job *job = (struct nest_job *)base;
	const struct sorted_event *event = BUF_ITEMS(&job->events, struct sorted_event);
	struct rows *rows = &((struct part *)base->owner)->rows;
	struct str excerpt = {job->excerpts.data, 0};
	struct ev point;

	for (size_t i = 0; i < job->count && !rows->rows.diag->stopped; i++, event++) {
		const struct ev_track *track = table_at(&rows->tracks->tracks, event->track);

		FETCH_AHEAD(event);
		excerpt = (struct str){excerpt.ptr + excerpt.len, event->excerpt_len};
		if (event->is_slice) {
			rows_add_slice(rows,
			    &(struct row_slice){event->start, event->end,
				event[event->to_crossing].end, track, excerpt});
			continue;
		}
		ev_unpack(excerpt, &point);
		point.time = event->start;
		point.duration = 0;
		rows_add_point(rows, track, &point);
	}
}

static void
close_job(struct queue_job *base)
{
	BUFS_FREE(&((struct nest_job *)base)->events, &((struct nest_job *)base)->excerpts);
}

/* The last `carried` events start the next block, since later ones may still cross them. */
static NOINLINE void
hand_over(struct part *part, size_t carried)
{
	struct nest_job *job = queue_next(&part->queue);
	size_t len = 0;

	if (!job)
		return;
	job->events.len = job->excerpts.len = 0;
	buf_swap(&job->events, &part->events);
	buf_swap(&job->excerpts, &part->excerpts);
	job->count = BUF_COUNT(&job->events, struct sorted_event) - carried;
	for (size_t i = job->count; i < job->count + carried; i++) {
		BUF_PUSH(&part->events, BUF_ITEMS(&job->events, struct sorted_event)[i]);
		len += BUF_ITEMS(&job->events, struct sorted_event)[i].excerpt_len;
	}
	buf_add(&part->excerpts, str_after(buf_str(&job->excerpts), job->excerpts.len - len));
	if (carried) {
		queue_start(&part->queue);
		return;
	}
	queue_run(&part->queue);
	if (job->excerpts.len > 2 * BLOCK_SIZE)
		buf_free(&job->excerpts);
}

/* Tells the shorter slices whose ends the newest crosses. */
ALWAYS_INLINE void
mark_crossed(const struct replay *replay, struct route *route, struct sorted_event *slice)
{
	size_t at_hand = MIN(BUF_COUNT(&route->part->events, struct sorted_event), REACH);
	size_t distance = route->part->added - route->latest;

	route->latest = route->part->added;
	while (distance && distance < at_hand) {
		struct sorted_event *earlier = slice - distance;

		if (slice->number - earlier->number >= replay->reach ||
		    earlier->track != slice->track)
			return;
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

/* A point is its own excerpt. */
ALWAYS_INLINE void
add_event(struct replay *replay, struct event_place place, struct str record)
{
	struct route *route = &BUF_ITEMS(&replay->routes, struct route)[load_u32(record.ptr)];
	struct part *part = route->part;
	struct str excerpt = str_after(record, RECORD_INDEX_SIZE);
	char *to = buf_room(&part->excerpts, excerpt.len);
	struct sorted_event *event = to ? BUF_NEW(&part->events, struct sorted_event) : NULL;

	if (!event)
		return;
	buf_claim_ahead(&part->events, sizeof *event);
	buf_claim_ahead(&part->excerpts, CACHE_LINE);
	event->start = place.time;
	event->end = place.time + place.duration;
	event->number = ++replay->number;
	event->track = route->track;
	event->excerpt_len = (uint32_t)excerpt.len;
	event->to_outer = event->to_crossing = 0;
	event->is_slice = place.rank == RANK_SLICE;
	buf_commit(&part->excerpts, put_padded(to, excerpt.ptr, excerpt.len));
	part->added++;
	replay->reach += replay->reach < REACH;
	if (event->is_slice)
		mark_crossed(replay, route, event);
	if (excerpt.len > LONGEST_CARRIED)
		replay->reach = 0;
	if (part->events.len + part->excerpts.len >= BLOCK_SIZE)
		hand_over(part, replay->reach ? MIN(BUF_COUNT(&part->events, *event), REACH) : 0);
}

static void
open_part(struct replay *replay, struct part *part, struct collector *collector,
    struct nest_visitor *visitor)
{
	static const struct queue_steps steps = {
	    sizeof(struct nest_job), .follow = nest_block, .close = close_job};
	bool is_alone = replay->part_count == 1;
	struct diag *diag = is_alone ? collector->diag : &part->diag;

	part->events = part->excerpts = buf_new(&replay->diag);
	queue_open(&part->queue, &steps, part,
	    queue_threads(&replay->diag) > 1 ? BLOCKS_OF_A_PART : 1, &replay->diag);
	diag_mute(collector->diag, &part->diag);
	part->tracks = ev_tracks_new(diag);
	part->rows = rows_new(visitor->divide ? visitor->divide(visitor, diag) : visitor,
	    is_alone ? &collector->tracks : &part->tracks, diag);
	diag_take_failure(&replay->diag, diag);
}

/* The lanes of a track stay together, as slices move between them. Its home comes first. */
static struct part *
choose_part(
    struct replay *replay, const struct ev_track *track, const struct buf *loads, bool by_process)
{
	struct part **owner =
	    by_process ? BUF_SLOT(&replay->owners, struct part *, track->process->index) : NULL;
	struct part *lightest = replay->parts;

	if (track->lane && track->home->index < BUF_COUNT(&replay->routes, struct route))
		return BUF_ITEMS(&replay->routes, struct route)[track->home->index].part;
	for (struct part *part = lightest; part < replay->parts + replay->part_count; part++) {
		if (part->load < lightest->load)
			lightest = part;
	}
	if (owner)
		lightest = *owner = *owner ? *owner : lightest;
	if (track->index < BUF_COUNT(loads, uint64_t))
		lightest->load += BUF_ITEMS(loads, uint64_t)[track->index];
	return lightest;
}

static void
route_tracks(
    struct replay *replay, const struct table *tracks, const struct buf *loads, bool by_process)
{
	TABLE_EACH (const struct ev_track, track, tracks) {
		struct part *part = choose_part(replay, track, loads, by_process);
		const struct ev_track *own = replay->part_count > 1
		    ? ev_tracks_add(&part->tracks, track->process->id, track->id, track->lane)
		    : track;

		diag_take_failure(&replay->diag, &part->diag);
		BUF_PUSH(&replay->routes, ((struct route){part, own ? own->index : 0, 0}));
	}
}

static void
close_part(struct part *part, struct collector *collector, const struct nest_visitor *whole)
{
	struct nest_visitor *visitor = part->rows.visitor;

	queue_close(&part->queue);
	rows_finish(&part->rows);
	if (visitor && visitor != whole)
		visitor->end(visitor, part->rows.tracks);
	diag_take_failure(collector->diag, &part->diag);
	ev_tracks_free(&part->tracks);
	BUFS_FREE(&part->events, &part->excerpts);
}

/* The thread that merges has time left for a part. */
static size_t
count_parts(const struct collector *collector, const struct nest_visitor *visitor)
{
	size_t tracks = table_count(&collector->tracks.tracks);

	if (!visitor->divide || collector->serial < LEAST_DIVIDED_EVENTS || !tracks ||
	    tracks > MOST_DIVIDED_TRACKS)
		return 1;
	return MIN(MIN(queue_threads(collector->diag), tracks), MOST_PARTS);
}

static FLATTEN void
read_sorted(struct replay *replay, struct sorter *sorted, const struct diag *run_diag)
{
	struct sort_key key;

	for (struct str record; !run_diag->stopped && sorter_next(sorted, &key, &record);)
		add_event(replay, event_place_of(key), record);
}

void
replay_nested(struct collector *collector, const struct buf *loads, struct nest_visitor *visitor)
{
	size_t count = count_parts(collector, visitor);
	struct replay *replay = collector->diag->stopped
	    ? NULL
	    : allocate(collector->diag, sizeof *replay + count * sizeof *replay->parts);

	if (!replay)
		return;
	diag_mute(collector->diag, &replay->diag);
	replay->routes = replay->owners = buf_new(&replay->diag);
	replay->part_count = count;
	for (size_t i = 0; i < count; i++)
		open_part(replay, &replay->parts[i], collector, visitor);
	route_tracks(replay, &collector->tracks.tracks, loads, visitor->divides_by_process);
	sorter_move_to(collector->kept, &replay->diag);
	read_sorted(replay, collector->kept, collector->diag);
	for (size_t i = 0; i < count; i++)
		hand_over(&replay->parts[i], 0);
	sorter_close(collector->kept);
	collector->kept = NULL;
	for (size_t i = 0; i < count; i++)
		close_part(&replay->parts[i], collector, visitor);
	diag_take_failure(collector->diag, &replay->diag);
	BUFS_FREE(&replay->routes, &replay->owners);
	free(replay);
}
