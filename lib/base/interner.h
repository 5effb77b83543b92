/*
 * Byte strings to numbers, counted from 0 in order of appearance. Callers keep what they know of
 * each under its number (BUF_SLOT). Beside its own bytes a string takes about 24, which is far less
 * than in a table; but none can be removed.
 */
#ifndef BASE_INTERNER_H
#define BASE_INTERNER_H

#include "base/buf.h"

#define INTERNER_NONE UINT32_MAX

struct interner {
	struct buf bytes; /* all strings, end to end */
	struct buf ends; /* of size_t */
	struct interner_slot *slots;
	size_t slot_count;
	uint64_t seed;
};

struct interner interner_new(struct diag *diag);

/* Leaves the interner empty and usable. */
void interner_free(struct interner *interner);

/* Frees the memory for looking strings up. interner_find() finds none until the next is added. */
void interner_trim(struct interner *interner);

/*
 * A string's number: interner_count() as it was, for a new one. INTERNER_NONE without memory, and
 * the run has then failed. The string must not lie in this interner.
 */
MUST_USE uint32_t interner_add(struct interner *interner, struct str s);

/* A string's number, or INTERNER_NONE. */
uint32_t interner_find(const struct interner *interner, struct str s);

static inline uint32_t
interner_count(const struct interner *interner)
{
	return (uint32_t)BUF_COUNT(&interner->ends, size_t);
}

/* It has slack for scan(), and lasts until the next interner_add(). */
static inline struct str
interner_at(const struct interner *interner, uint32_t number)
{
	const size_t *ends = BUF_ITEMS(&interner->ends, size_t);
	size_t start = number ? ends[number - 1] : 0;

	return (struct str){interner->bytes.data + start, ends[number] - start};
}

#endif
