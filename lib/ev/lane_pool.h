/* The lanes of one track, lent for as long as something is open on them. Lane 0 goes first. */
#ifndef EV_LANE_POOL_H
#define EV_LANE_POOL_H

#include "base/buf.h"

/* Zeroed, with a diag in `returned`, it has all its lanes. Free that buf. */
struct lane_pool {
	bool first_is_lent;
	uint32_t last; /* that has ever been lent */
	struct buf returned; /* of uint32_t */
};

static inline uint32_t
lane_pool_take(struct lane_pool *pool)
{
	if (!pool->first_is_lent) {
		pool->first_is_lent = true;
		return 0;
	}
	if (!pool->returned.len)
		return ++pool->last;

	uint32_t lane = *BUF_LAST(&pool->returned, uint32_t);
	BUF_POP(&pool->returned, uint32_t);
	return lane;
}

static inline void
lane_pool_return(struct lane_pool *pool, uint32_t lane)
{
	if (lane)
		BUF_PUSH(&pool->returned, lane);
	else
		pool->first_is_lent = false;
}

#endif
