/*
 * The time that a trace covers. Samples with no time are no part of it. They are at 0, where timed
 * ones can be too, so a track's samples count as untimed if all of them are at 0.
 */
#ifndef TIMELINE_EXTENT_H
#define TIMELINE_EXTENT_H

#include "ev/sample.h"
#include "ev/tracks.h"
#include "ev/window.h"

struct time_extent {
	struct ev_window events; /* their hull, or EV_NO_WINDOW */
	struct ev_tracks *tracks; /* the owner's */
	struct buf samples; /* a byte for each track */
};

static inline struct time_extent
extent_new(struct ev_tracks *tracks, struct diag *diag)
{
	return (struct time_extent){EV_NO_WINDOW, tracks, buf_new(diag)};
}

static inline void
extent_free(struct time_extent *extent)
{
	buf_free(&extent->samples);
}

static inline bool
may_be_untimed(const struct ev *ev)
{
	return !ev->time && ev_has_stack(ev);
}

void extent_add_sample(struct time_extent *extent, const struct ev *sample);

/* Takes timed events in any order. */
static inline void
extent_add(struct time_extent *extent, const struct ev *ev)
{
	if (ev_has_stack(ev))
		extent_add_sample(extent, ev);
	else
		ev_window_include(&extent->events, ev);
}

/* Stands for the samples with times that the track of `place` has, but for their extent. */
void extent_expect_times(struct time_extent *extent, const struct ev *place);

/* Ask once all events are in. */
bool extent_is_untimed(struct time_extent *extent, const struct ev *ev);

#endif
