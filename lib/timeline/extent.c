#include "timeline/extent.h"

enum { AT_ZERO = 1, ELSEWHERE = 2 };

static uint8_t *
samples_of(struct time_extent *extent, const struct ev *sample)
{
	const struct ev_track *track = ev_tracks_find(extent->tracks, sample, 0);

	return track ? BUF_SLOT(&extent->samples, uint8_t, track->index) : NULL;
}

static void
include(struct time_extent *extent, ev_time time)
{
	extent->events = ev_window_hull(extent->events, (struct ev_window){time, time});
}

void
extent_add_sample(struct time_extent *extent, const struct ev *sample)
{
	uint8_t *seen = samples_of(extent, sample);

	if (!seen)
		return;
	*seen |= sample->time ? ELSEWHERE : AT_ZERO;
	if (sample->time)
		include(extent, sample->time);
	if (*seen == (AT_ZERO | ELSEWHERE))
		include(extent, 0);
}

void
extent_expect_times(struct time_extent *extent, const struct ev *place)
{
	uint8_t *seen = samples_of(extent, place);

	if (seen)
		*seen |= ELSEWHERE;
}

bool
extent_is_untimed(struct time_extent *extent, const struct ev *ev)
{
	const uint8_t *seen = may_be_untimed(ev) ? samples_of(extent, ev) : NULL;

	return seen && *seen == AT_ZERO;
}
