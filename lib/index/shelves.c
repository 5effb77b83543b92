#include "index/shelves.h"

#include <stdlib.h>

#include "ev/sample.h"
#include "ev/scheduling.h"
#include "index/counter_frames.h"
#include "store/ev_sorter.h"

/* A track keeps a shelf open only if it fills a frame within this much of the trace. */
#define SWEEP_SIZE (MOST_OPEN_SHELVES * FRAME_SIZE)

/* How often, on average, the frames of a track's own shelf may cover the same time. */
#define MOST_OVERLAP 4

/* The sorted tracks are split into about this many groups, each of at least so many frames. */
#define MOST_GROUPS 8
#define LEAST_GROUP_SIZE (16 * FRAME_SIZE)

struct shelf {
	ev_time sorted_until; /* events up to this start must be sorted, as earlier ones were */
	struct ev_window written,
	    filling; /* the starts of the events in frames, and on the shelf */
	ev_time covered; /* the sum of the frames' lengths */
	uint32_t track, open; /* from 1; 0 for none */
	enum frame_class class;
};

struct track_shelves {
	ev_time begun_until; /* the latest B, counted from before EV_TIME_MIN */
	uint64_t sorted_size;
	uint32_t shelves[SHELVES]; /* in `all`, from 1 */
	uint32_t group;
};

void
shelves_open(struct shelves *shelves, struct framer *framer, struct untimed *untimed,
    struct ev_tracks *tracks, struct diag *diag)
{
	*shelves = (struct shelves){
	    framer, untimed, tracks, sorter_open(SHARE_LARGE, diag), buf_new(diag), buf_new(diag)};
	for (size_t i = 0; i < MOST_OPEN_SHELVES; i++)
		shelves->open[i].batch = frame_batch_new(diag);
}

ALWAYS_INLINE unsigned
shelf_for(const struct ev *ev)
{
	if (ev->kind == EV_SLICE)
		return tier_of(ev->duration) + (is_scheduling(ev) ? SHELF_OF_SCHEDULING : 0);
	return ev_has_stack(ev) ? SHELF_OF_SAMPLES : SHELF_OF_INSTANTS;
}

static enum frame_class
class_of(size_t shelf)
{
	if (shelf < SHELF_OF_INSTANTS)
		return shelf < SHELF_OF_SCHEDULING ? CLASS_SLICES : CLASS_SCHEDULING;
	return shelf == SHELF_OF_SAMPLES ? CLASS_SAMPLES : CLASS_INSTANTS;
}

static struct shelf *
shelf_at(const struct shelves *shelves, uint32_t number)
{
	return &BUF_ITEMS(&shelves->all, struct shelf)[number - 1];
}

void
shelves_put_late(struct shelves *shelves, uint32_t track, const struct ev *ev, uint64_t serial)
{
	struct track_shelves *own = BUF_SLOT(&shelves->of_tracks, struct track_shelves, track);

	if (own && (ev->kind == EV_SLICE || ev->kind == EV_INSTANT))
		own->sorted_size += frame_line_size(ev);
	sorter_add_ev(shelves->sorter, ev, serial);
}

void
shelves_expect(struct shelves *shelves, uint32_t track, ev_time time)
{
	struct track_shelves *own = BUF_SLOT(&shelves->of_tracks, struct track_shelves, track);

	if (own)
		own->begun_until = MAX(own->begun_until, time - EV_TIME_MIN + 1);
}

/* Has all that is on a shelf sorted, and frees its place. */
static void
close_shelf(struct shelves *shelves, struct open_shelf *open)
{
	struct shelf *shelf = shelf_at(shelves, open->shelf);
	struct ev_block *block = &open->batch.block;

	for (size_t i = 0; i < ev_block_count(block); i++) {
		struct ev ev = ev_block_at(block, i);

		shelves_put_late(shelves, shelf->track, &ev,
		    BUF_ITEMS(&block->events, struct block_event)[i].at);
	}
	frame_batch_free(&open->batch);
	shelf->sorted_until = MAX(shelf->sorted_until, shelf->filling.end);
	shelf->filling = EV_NO_WINDOW;
	shelf->open = open->shelf = 0;
	shelves->first_free = MIN(shelves->first_free, (size_t)(open - shelves->open));
}

static NOINLINE void
sweep(struct shelves *shelves, bool closes_all)
{
	for (struct open_shelf *open = shelves->open; open < shelves->open + MOST_OPEN_SHELVES;
	     open++) {
		if (open->shelf && (closes_all || !open->has_filled))
			close_shelf(shelves, open);
		open->has_filled = false;
	}
	shelves->unswept = 0;
}

static NOINLINE void
empty_full_shelf(struct shelves *shelves, struct shelf *shelf, struct open_shelf *open)
{
	struct ev_window written = ev_window_hull(shelf->written, shelf->filling);
	ev_time covered = shelf->covered + (shelf->filling.end - shelf->filling.start);

	if (covered > MOST_OVERLAP * (written.end - written.start)) {
		close_shelf(shelves, open);
		return;
	}
	untimed_flush(shelves->untimed);
	frame_batch_add_track(&open->batch, shelf->track);
	framer_add(shelves->framer, shelf->class, &open->batch);
	shelf->written = written;
	shelf->covered = covered;
	shelf->filling = EV_NO_WINDOW;
	open->has_filled = true;
}

/* Its number, or 0 without memory. */
static NOINLINE uint32_t
add_shelf(struct shelves *shelves, uint32_t track, enum frame_class class)
{
	struct shelf *shelf = BUF_NEW(&shelves->all, struct shelf);

	if (!shelf)
		return 0;
	*shelf = (struct shelf){EV_TIME_MIN - 1, EV_NO_WINDOW, EV_NO_WINDOW, 0, track, 0, class};
	return (uint32_t)BUF_COUNT(&shelves->all, struct shelf);
}

static bool
open_shelf(struct shelves *shelves, uint32_t number)
{
	while (shelves->first_free < MOST_OPEN_SHELVES && shelves->open[shelves->first_free].shelf)
		shelves->first_free++;
	if (shelves->first_free == MOST_OPEN_SHELVES)
		return false;
	shelves->open[shelves->first_free].shelf = number;
	shelves->open[shelves->first_free].has_filled = shelves->unswept > SWEEP_SIZE / 2;
	shelf_at(shelves, number)->open = (uint32_t)++shelves->first_free;
	return true;
}

void
shelves_put(struct shelves *shelves, uint32_t track, const struct ev *ev, uint64_t serial)
{
	if ((shelves->unswept += frame_line_size(ev)) > SWEEP_SIZE)
		sweep(shelves, false);

	struct track_shelves *own = BUF_SLOT(&shelves->of_tracks, struct track_shelves, track);
	unsigned which = shelf_for(ev);
	if (!own ||
	    (!own->shelves[which] &&
		!(own->shelves[which] = add_shelf(shelves, track, class_of(which)))))
		return;

	struct shelf *shelf = shelf_at(shelves, own->shelves[which]);
	if (ev->time <= shelf->sorted_until || ev->time - EV_TIME_MIN < own->begun_until ||
	    (!shelf->open && !open_shelf(shelves, own->shelves[which]))) {
		shelf->sorted_until = MAX(shelf->sorted_until, ev->time);
		shelves_put_late(shelves, track, ev, serial);
		return;
	}

	struct open_shelf *open = &shelves->open[shelf->open - 1];
	ev_block_add(&open->batch.block, ev, 0, serial);
	shelf->filling = ev_window_hull(shelf->filling, (struct ev_window){ev->time, ev->time});
	if (frame_batch_is_full(&open->batch))
		empty_full_shelf(shelves, shelf, open);
}

/* Tracks that came one after another are often wanted together. Returns how many groups it made. */
static size_t
group_tracks(struct shelves *shelves)
{
	uint64_t total = 0;
	uint64_t size = 0;
	uint32_t group = 0;

	BUF_EACH (const struct track_shelves, own, &shelves->of_tracks)
		total += own->sorted_size;

	uint64_t most = MAX(total / MOST_GROUPS, LEAST_GROUP_SIZE);
	BUF_EACH (struct track_shelves, own, &shelves->of_tracks) {
		if (size && own->sorted_size && size + own->sorted_size > most) {
			group++;
			size = 0;
		}
		size += own->sorted_size;
		own->group = group;
	}
	return group + 1;
}

static void
put_in_batch(
    struct framer *framer, enum frame_class class, struct frame_batch *batch, const struct ev *ev)
{
	ev_block_add(&batch->block, ev, 0, 0);
	if (frame_batch_is_full(batch))
		framer_add(framer, class, batch);
}

/* A point of a flow can end another track's flow, so frames of flows are not chosen by track. */
static void
write_sorted(struct shelves *shelves, struct frame_batch *batches)
{
	struct counter_frames counters = counter_frames_new(shelves->framer, shelves->all.diag);
	struct frame_batch flows = frame_batch_new(shelves->all.diag);
	const struct ev_track *track;
	struct ev ev;

	for (uint64_t serial; sorter_next_ev(shelves->sorter, &ev, &serial);) {
		if (ev_is_flow(ev.kind)) {
			put_in_batch(shelves->framer, CLASS_FLOWS, &flows, &ev);
		} else if (!(track = ev_tracks_find(shelves->tracks, &ev, 0))) {
			break;
		} else if (ev.kind == EV_COUNTER) {
			counter_frames_put(&counters, track->index, &ev);
		} else {
			size_t group =
			    BUF_ITEMS(&shelves->of_tracks, struct track_shelves)[track->index]
				.group;
			unsigned which = shelf_for(&ev);
			struct frame_batch *batch = &batches[group * SHELVES + which];

			frame_batch_add_track(batch, track->index);
			put_in_batch(shelves->framer, class_of(which), batch, &ev);
		}
	}
	counter_frames_finish(&counters);
	framer_add(shelves->framer, CLASS_FLOWS, &flows);
	frame_batch_free(&flows);
}

void
shelves_finish(struct shelves *shelves)
{
	struct diag *diag = shelves->all.diag;

	sweep(shelves, true);

	size_t count = group_tracks(shelves) * SHELVES;
	struct frame_batch *batches = allocate(diag, count * sizeof *batches);
	for (size_t i = 0; batches && i < count; i++)
		batches[i] = frame_batch_new(diag);
	if (batches && shelves->sorter)
		write_sorted(shelves, batches);
	for (size_t i = 0; batches && i < count; i++) {
		framer_add(shelves->framer, class_of(i % SHELVES), &batches[i]);
		frame_batch_free(&batches[i]);
	}
	free(batches);
	sorter_close(shelves->sorter);
	BUFS_FREE(&shelves->of_tracks, &shelves->all);
}
