#include "activity.h"

static uint64_t
place_of(ev_time time)
{
	return (uint64_t)ev_round_ns(time) - (uint64_t)INT64_MIN;
}

static void
double_bins(struct activity *activity)
{
	uint64_t merged[ACTIVITY_BINS] = {0};
	uint64_t first = activity->first >> activity->shift;

	for (uint64_t i = 0; i < ACTIVITY_BINS; i++)
		merged[(first + i) / 2 % ACTIVITY_BINS] +=
		    activity->bins[(first + i) % ACTIVITY_BINS];
	memcpy(activity->bins, merged, sizeof merged);
	activity->shift++;
}

void
activity_add(struct activity *activity, ev_time time)
{
	uint64_t place = place_of(time);

	if (!activity->is_started)
		activity->first = activity->last = place;
	activity->is_started = true;

	uint64_t first = MIN(activity->first, place);
	uint64_t last = MAX(activity->last, place);
	while ((last >> activity->shift) - (first >> activity->shift) >= ACTIVITY_BINS)
		double_bins(activity);
	activity->first = first;
	activity->last = last;
	activity->bins[(place >> activity->shift) % ACTIVITY_BINS]++;
}

void
activity_columns(
    const struct activity *activity, struct ev_window span, uint64_t *columns, size_t count)
{
	uint64_t start = place_of(span.start);
	uint128 length = (uint128)(place_of(span.end) - start) + 1;
	uint64_t first = activity->first >> activity->shift;

	for (uint64_t i = 0; i <= (activity->last >> activity->shift) - first; i++) {
		uint64_t offset = MAX((first + i) << activity->shift, start) - start;

		columns[(size_t)((uint128)offset * count / length)] +=
		    activity->bins[(first + i) % ACTIVITY_BINS];
	}
}
