/* When each track's last event ends, kept or not, since a B with no end lasts until then. */
#ifndef FILTER_CUT_TRACK_ENDS_H
#define FILTER_CUT_TRACK_ENDS_H

#include "ev/block.h"
#include "ev/tracks.h"

struct track_ends {
	struct ev_tracks *tracks; /* the owner's */
	struct buf ends; /* by track: counted from before EV_TIME_MIN, so that 0 is none */
};

static inline void
track_ends_note(struct track_ends *ends, const struct ev *ev)
{
	const struct ev_track *track = ev_tracks_find(ends->tracks, ev, 0);
	ev_time *end = track ? BUF_SLOT(&ends->ends, ev_time, track->index) : NULL;

	if (end)
		*end = MAX(*end, ev_end_time(ev) - EV_TIME_MIN + 1);
}

/*
 * On any thread: appends to a block's result the slices that stand for all of its slices, at least
 * the last to end on each track. track_ends_take() notes them, though the block's events change.
 */
void track_ends_prepare(struct ev_block *block);
void track_ends_take(struct track_ends *ends, const struct ev_block *block, struct str prepared);

/* Puts a point of a flow at the end of each track. */
void track_ends_put(const struct track_ends *ends, struct ev_sink *sink);

#endif
