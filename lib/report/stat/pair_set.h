/* A set of pairs of numbers, which come and go by the million while few are in it at once. */
#ifndef REPORT_STAT_PAIR_SET_H
#define REPORT_STAT_PAIR_SET_H

#include "base/buf.h"

/* Whole words, which stay in registers. `second` is not 0. */
struct pair {
	uint64_t first, second;
};

struct pair_set {
	struct buf slots; /* of pairs, probed in turn; at most a quarter are taken */
	size_t count, mask;
	uint64_t seeds[2];
};

struct pair_set pair_set_new(struct diag *diag);

/* False with the run failed. */
MUST_USE COLD bool pair_set_grow(struct pair_set *set);

static inline size_t
pair_set_home(const struct pair_set *set, struct pair pair)
{
	uint128 product = (uint128)(pair.first ^ set->seeds[0]) * (pair.second ^ set->seeds[1]);

	return (size_t)(((uint64_t)product ^ (uint64_t)(product >> 64)) * 0x9e3779b97f4a7c15 >>
		   32) &
	    set->mask;
}

/* The pair's slot, or the free one where it would go. */
ALWAYS_INLINE struct pair *
pair_set_slot(const struct pair_set *set, struct pair pair)
{
	for (size_t i = pair_set_home(set, pair);; i = (i + 1) & set->mask) {
		struct pair *slot = &BUF_ITEMS(&set->slots, struct pair)[i];

		if (!slot->second || (slot->second == pair.second && slot->first == pair.first))
			return slot;
	}
}

/* False if the pair is there already, and with the run failed. */
ALWAYS_INLINE bool
pair_set_add(struct pair_set *set, struct pair pair)
{
	if (4 * set->count >= set->mask && !pair_set_grow(set))
		return false;

	struct pair *slot = pair_set_slot(set, pair);
	if (slot->second)
		return false;
	*slot = pair;
	set->count++;
	return true;
}

/* The pair must be there. Those after it are put in again, as they may have probed past it. */
ALWAYS_INLINE void
pair_set_remove(struct pair_set *set, struct pair pair)
{
	struct pair *slots = BUF_ITEMS(&set->slots, struct pair);
	size_t i = (size_t)(pair_set_slot(set, pair) - slots);

	slots[i].second = 0;
	set->count--;
	while (slots[i = (i + 1) & set->mask].second) {
		struct pair later = slots[i];

		slots[i].second = 0;
		*pair_set_slot(set, later) = later;
	}
}

#endif
