#include "base/interner.h"

#include <stdlib.h>

#include "base/seed.h"
#include "base/table.h"

#define FIRST_SLOT_COUNT 64

struct interner_slot {
	uint32_t hash;
	uint32_t number; /* plus 1, or 0 for a free slot */
};

struct interner
interner_new(struct diag *diag)
{
	return (struct interner){
	    .bytes = buf_new(diag), .ends = buf_new(diag), .seed = random_seed()};
}

void
interner_free(struct interner *interner)
{
	BUFS_FREE(&interner->bytes, &interner->ends);
	interner_trim(interner);
}

void
interner_trim(struct interner *interner)
{
	free(interner->slots);
	interner->slots = NULL;
	interner->slot_count = 0;
}

/* The string's slot, or the free one where it would go. */
ALWAYS_INLINE struct interner_slot *
find_slot(const struct interner *interner, struct str s, uint32_t hash)
{
	for (size_t i = hash;; i++) {
		struct interner_slot *slot = &interner->slots[i & (interner->slot_count - 1)];

		if (!slot->number ||
		    (slot->hash == hash && str_equal(interner_at(interner, slot->number - 1), s)))
			return slot;
	}
}

uint32_t
interner_find(const struct interner *interner, struct str s)
{
	if (!interner->slot_count)
		return INTERNER_NONE;
	return find_slot(interner, s, (uint32_t)stable_hash(s, interner->seed))->number - 1;
}

static bool
is_crowded(const struct interner *interner, size_t slot_count)
{
	return interner_count(interner) >= slot_count / 4 * 3;
}

/* The strings are hashed again, so that the old slots need not be held beside the new. */
COLD static bool
grow_slots(struct interner *interner)
{
	size_t count = FIRST_SLOT_COUNT;

	while (is_crowded(interner, count))
		count *= 2;

	struct interner_slot *slots = count <= UINT32_MAX ? calloc(count, sizeof *slots) : NULL;

	if (!slots) {
		diag_fail_memory(interner->bytes.diag);
		return false;
	}
	free(interner->slots);
	interner->slots = slots;
	interner->slot_count = count;
	for (uint32_t number = 0; number < interner_count(interner); number++) {
		struct str s = interner_at(interner, number);
		uint32_t hash = (uint32_t)stable_hash(s, interner->seed);

		*find_slot(interner, s, hash) = (struct interner_slot){hash, number + 1};
	}
	return true;
}

uint32_t
interner_add(struct interner *interner, struct str s)
{
	uint32_t count = interner_count(interner);

	if (is_crowded(interner, interner->slot_count) && !grow_slots(interner))
		return INTERNER_NONE;

	uint32_t hash = (uint32_t)stable_hash(s, interner->seed);
	struct interner_slot *slot = find_slot(interner, s, hash);
	if (slot->number)
		return slot->number - 1;
	if (!buf_room(&interner->bytes, s.len) || !buf_room(&interner->ends, sizeof(size_t)))
		return INTERNER_NONE;
	buf_add(&interner->bytes, s);
	BUF_PUSH(&interner->ends, interner->bytes.len);
	*slot = (struct interner_slot){hash, count + 1};
	return count;
}
