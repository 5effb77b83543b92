/*
 * Where the events of a frame gather. Slices and instants are shelved by class and by tier of
 * length, so that a window needs only a frame or two of each shelf, however long a slice it cuts.
 *
 * A busy track comes nearly in time order, so it gets shelves of its own, which become frames as
 * they fill. All else is sorted by time, and shelved at the end with the tracks beside it. Of two
 * events that could tie, the one that came first is always written first.
 */
#ifndef INDEX_SHELVES_H
#define INDEX_SHELVES_H

#include "ev/tracks.h"
#include "index/directory.h"
#include "index/untimed.h"

/* Of a track: a tier of slices, a tier of scheduling, its instants or its samples. */
enum { SHELF_OF_SCHEDULING = TIERS, SHELF_OF_INSTANTS = 2 * TIERS, SHELF_OF_SAMPLES, SHELVES };

#define MOST_OPEN_SHELVES 64

struct shelves {
	struct framer *framer;
	struct untimed *untimed;
	struct ev_tracks *tracks;
	struct sorter *sorter;
	struct buf of_tracks;
	struct buf all;
	size_t unswept; /* the size of the events since the last sweep */
	struct open_shelf {
		struct frame_batch batch;
		uint32_t shelf; /* in `all`, from 1; 0 if it is free */
		bool has_filled; /* since the last sweep */
	} open[MOST_OPEN_SHELVES];
	size_t first_free; /* or a place before that */
};

/* Call shelves_finish() whatever comes of it. */
void shelves_open(struct shelves *shelves, struct framer *framer, struct untimed *untimed,
    struct ev_tracks *tracks, struct diag *diag);

/* An X or an I, as it comes. */
void shelves_put(struct shelves *shelves, uint32_t track, const struct ev *ev, uint64_t serial);

/* A B, as it comes. */
void shelves_expect(struct shelves *shelves, uint32_t track, ev_time time);

/* The X that a B has become, a counter or a flow. */
void shelves_put_late(
    struct shelves *shelves, uint32_t track, const struct ev *ev, uint64_t serial);

/* Writes all that is left, and frees all. */
void shelves_finish(struct shelves *shelves);

#endif
