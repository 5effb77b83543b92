/*
 * A hash table from byte strings to values of one size.
 *
 * Keys are copied, and values never move. The hash is seeded at random, so that no input can make
 * keys collide; the order of entries does not depend on it.
 */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/buf.h"
#include "base/slabs.h"

struct table {
	size_t value_size;
	uint64_t seed;
	struct buf entries; /* pointers, in the order added */
	struct slabs slabs; /* hold the entries */
	union table_header **spares; /* removed entries, for reuse */
	uint32_t *slots;
	uint32_t mask; /* the number of slots, less 1 */
};

struct table table_new(size_t value_size, struct diag *diag);

/* Leaves the table empty and usable. What the values own is the caller's to free first. */
void table_free(struct table *table);

/* The same for a table of struct buf, which it frees too. */
void table_free_bufs(struct table *table);

/* The value under a key, or NULL. */
void *table_find(const struct table *table, struct str key);

/* The value under a key; a new one is zeroed. `added` may be NULL. NULL without memory. */
MUST_USE void *table_add(struct table *table, struct str key, bool *added);

/* The value and its key are gone afterwards. The last entry takes their index. */
void table_remove(struct table *table, void *value);

static inline size_t
table_count(const struct table *table)
{
	return BUF_COUNT(&table->entries, void *);
}

static inline void *
table_at(const struct table *table, size_t index)
{
	return BUF_ITEMS(&table->entries, void *)[index];
}

size_t table_index(const void *value);

static inline void *
table_from(const struct table *table, size_t index)
{
	return index < table_count(table) ? table_at(table, index) : NULL;
}

/* A loop in which `value` points to each value in turn. Its body may add some, and remove none. */
#define TABLE_EACH(type, value, table) \
	for (__typeof__(type) *(value) = table_from(table, 0); (value); \
	     (value) = table_from(table, table_index(value) + 1))

/* The table's own copy, which has slack for scan(). */
struct str table_key(const struct table *table, const void *value);

/* A hash that is the same in every run, for output. */
uint64_t stable_hash(struct str s, uint64_t salt);

#endif
