/* Lends the lowest free lane to each of some stretches of time, which come in order of start. */
#ifndef TIMELINE_FREE_LANES_H
#define TIMELINE_FREE_LANES_H

#include "base/heap.h"

struct lent_lane {
	uint64_t until;
	uint32_t lane;
};

/* There are never more lanes than stretches that are under way at once. Free both bufs. */
struct free_lanes {
	struct buf lent; /* a heap of lent_lane */
	struct buf returned; /* a heap of uint32_t */
};

static inline bool
lane_is_back_sooner(const void *a, const void *b)
{
	return ((const struct lent_lane *)a)->until < ((const struct lent_lane *)b)->until;
}

static inline bool
lane_is_lower(const void *a, const void *b)
{
	return *(const uint32_t *)a < *(const uint32_t *)b;
}

/* Lanes count from 0. This one is free again for what starts at `until`. */
static inline uint32_t
free_lanes_take(struct free_lanes *lanes, uint64_t start, uint64_t until)
{
	for (const struct lent_lane *next; lanes->lent.len &&
	     (next = BUF_ITEMS(&lanes->lent, struct lent_lane))->until <= start;) {
		heap_push(&lanes->returned, &next->lane, sizeof next->lane, lane_is_lower);
		heap_pop(&lanes->lent, sizeof *next, lane_is_back_sooner);
	}

	struct lent_lane taken = {until, (uint32_t)BUF_COUNT(&lanes->lent, struct lent_lane)};
	if (lanes->returned.len) {
		taken.lane = *BUF_ITEMS(&lanes->returned, uint32_t);
		heap_pop(&lanes->returned, sizeof taken.lane, lane_is_lower);
	}
	heap_push(&lanes->lent, &taken, sizeof taken, lane_is_back_sooner);
	return taken.lane;
}

#endif
