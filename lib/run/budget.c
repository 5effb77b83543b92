#include "run/budget.h"

#include <stdatomic.h>

/* Left for code, and for buffers of fixed size. */
#define PROGRAM_SIZE (4 * MIB)

/* With less, a claim's time would go into system calls. */
#define LEAST_CLAIM (32 * KIB)

/* A claim leaves an eighth of what is free, so that there is some for those that come later. */
static size_t
most_beside(const struct claim *claim, size_t others)
{
	size_t size = claim->budget->size;
	size_t usable = size - MIN(PROGRAM_SIZE, size / 2);
	size_t unclaimed = usable - MIN(others, usable);

	return MAX(MIN(size / 32 * claim->share, unclaimed / 8 * 7), MIN(LEAST_CLAIM, usable));
}

size_t
claim_most(const struct claim *claim)
{
	return most_beside(claim, 0);
}

size_t
claim_resize(struct claim *claim, size_t needed, size_t wanted)
{
	size_t claimed = claim->budget->claimed;
	size_t size;

	do {
		size_t most = most_beside(claim, claimed - claim->size);

		size = MAX(needed, MIN(wanted, most));
	} while (!atomic_compare_exchange_weak(
	    &claim->budget->claimed, &claimed, claimed - claim->size + size));
	return claim->size = size;
}

void
claim_free(struct claim *claim)
{
	if (claim->size)
		claim->budget->claimed -= claim->size;
	claim->size = 0;
}
