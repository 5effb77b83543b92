/*
 * Numbers by a hash that stands for its key, so the key is neither kept nor compared. A search
 * reads one line of memory, which can be fetched ahead.
 */
#ifndef STACKS_HASH_NUMBERS_H
#define STACKS_HASH_NUMBERS_H

#include "base/diag.h"

/* Made with a random seed, so that no input can make two alike. */
struct long_hash {
	uint64_t low;
	uint32_t high;
};

struct hash_slot {
	uint64_t low;
	uint32_t high;
	uint32_t number; /* 0 for a free slot */
};

/* The zero value is empty. */
struct hash_numbers {
	struct hash_slot *slots;
	size_t size, count;
};

/* Leaves them empty and usable. */
void hash_numbers_free(struct hash_numbers *numbers);

MUST_USE COLD bool hash_numbers_grow(struct hash_numbers *numbers, struct diag *diag);

/* The slot of a hash, or the free one where it would go. */
ALWAYS_INLINE struct hash_slot *
hash_numbers_slot(const struct hash_numbers *numbers, struct long_hash hash)
{
	for (size_t i = (size_t)hash.low;; i++) {
		struct hash_slot *slot = &numbers->slots[i & (numbers->size - 1)];

		if (!slot->number || (slot->low == hash.low && slot->high == hash.high))
			return slot;
	}
}

/*
 * The place of a hash's number, until the next call; or NULL with the run failed. It holds 0 for a
 * new hash, and the caller then sets it.
 */
MUST_USE ALWAYS_INLINE uint32_t *
hash_numbers_place(struct hash_numbers *numbers, struct long_hash hash, struct diag *diag)
{
	if (numbers->count >= numbers->size / 4 * 3 && !hash_numbers_grow(numbers, diag))
		return NULL;

	struct hash_slot *slot = hash_numbers_slot(numbers, hash);
	if (!slot->number) {
		*slot = (struct hash_slot){hash.low, hash.high};
		numbers->count++;
	}
	return &slot->number;
}

static inline void
hash_numbers_fetch(const struct hash_numbers *numbers, struct long_hash hash)
{
	if (numbers->size)
		__builtin_prefetch(&numbers->slots[hash.low & (numbers->size - 1)]);
}

#endif
