#include "report/stat/pair_set.h"

#include "base/seed.h"
#include "base/table.h"

/* With fewer, a deep stack would often meet a taken slot, and that branch is mispredicted. */
#define FIRST_SLOTS 2048

struct pair_set
pair_set_new(struct diag *diag)
{
	uint64_t seed = random_seed();

	return (struct pair_set){
	    buf_new(diag), .seeds = {stable_hash(STR("1"), seed), stable_hash(STR("2"), seed)}};
}

bool
pair_set_grow(struct pair_set *set)
{
	struct pair_set larger = *set;

	larger.slots = buf_new(set->slots.diag);
	larger.mask = MAX(2 * set->mask + 1, (size_t)FIRST_SLOTS - 1);
	if (!BUF_SLOT(&larger.slots, struct pair, larger.mask))
		return false;
	BUF_EACH (const struct pair, pair, &set->slots) {
		if (pair->second)
			*pair_set_slot(&larger, *pair) = *pair;
	}
	buf_free(&set->slots);
	*set = larger;
	return true;
}
