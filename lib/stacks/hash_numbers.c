#include "stacks/hash_numbers.h"

#include <stdlib.h>

#include "base/buf.h"

#define FIRST_SIZE 128

void
hash_numbers_free(struct hash_numbers *numbers)
{
	free(numbers->slots);
	*numbers = (struct hash_numbers){0};
}

bool
hash_numbers_grow(struct hash_numbers *numbers, struct diag *diag)
{
	size_t size = MAX(2 * numbers->size, FIRST_SIZE);
	struct hash_numbers grown = {
	    allocate(diag, size * sizeof *grown.slots), size, numbers->count};

	if (!grown.slots)
		return false;
	for (size_t i = 0; i < numbers->size; i++) {
		struct hash_slot slot = numbers->slots[i];

		if (slot.number)
			*hash_numbers_slot(&grown, (struct long_hash){slot.low, slot.high}) = slot;
	}
	free(numbers->slots);
	*numbers = grown;
	return true;
}
