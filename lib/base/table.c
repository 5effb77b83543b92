#include "base/table.h"

#include <stdalign.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/bytes.h"
#include "base/scan.h"
#include "base/seed.h"

/* An entry with a longer key has an allocation of its own. The others lie in the slabs. */
#define LONGEST_SHORT_KEY 256
#define SPARE_LISTS (LONGEST_SHORT_KEY / sizeof(union table_header) + 1)

/* An entry is the key, this header and the value. So a short key fits in what would be padding. */
union table_header {
	struct {
		uint32_t index, key_len;
	};
	union table_header *next_spare;
};

static const union table_header *
header_of(const void *value)
{
	return (const union table_header *)value - 1;
}

/* A type's size is a multiple of its alignment. */
static size_t
alignment_of(const struct table *table)
{
	return table->value_size % alignof(max_align_t) ? sizeof(union table_header)
							: alignof(max_align_t);
}

/* Where the header starts in an entry. */
static size_t
key_room(const struct table *table, size_t key_len)
{
	size_t mask = alignment_of(table) - 1;

	return ((key_len + sizeof(union table_header) + mask) & ~mask) - sizeof(union table_header);
}

/* Each list has the removed entries with one size of room for a key. */
static union table_header **
spares_for(const struct table *table, size_t key_len)
{
	return &table->spares[(key_len + sizeof(union table_header) - 1) /
	    sizeof(union table_header)];
}

struct table
table_new(size_t value_size, struct diag *diag)
{
	return (struct table){
	    .value_size = value_size, .seed = random_seed(), .entries = buf_new(diag)};
}

static void
free_long_entry(const struct table *table, void *value)
{
	free((char *)value - sizeof(union table_header) -
	    key_room(table, header_of(value)->key_len));
}

void
table_free(struct table *table)
{
	for (size_t i = 0; i < table_count(table); i++) {
		if (header_of(table_at(table, i))->key_len > LONGEST_SHORT_KEY)
			free_long_entry(table, table_at(table, i));
	}
	buf_free(&table->entries);
	slabs_free(&table->slabs);
	free(table->slots);
	free(table->spares);
	table->slots = NULL;
	table->spares = NULL;
	table->mask = 0;
}

void
table_free_bufs(struct table *table)
{
	for (size_t i = 0; i < table_count(table); i++)
		buf_free(table_at(table, i));
	table_free(table);
}

size_t
table_index(const void *value)
{
	return header_of(value)->index;
}

struct str
table_key(const struct table *table, const void *value)
{
	const union table_header *header = header_of(value);

	(void)table;
	return (struct str){(const char *)header - header->key_len, header->key_len};
}

uint64_t
stable_hash(struct str s, uint64_t salt)
{
	return XXH3_64bits_withSeed(s.ptr, s.len, salt);
}

ALWAYS_INLINE uint32_t
hash_of(const struct table *table, struct str key)
{
	return (uint32_t)XXH3_64bits_withSeed(key.ptr, key.len, table->seed);
}

/* Most keys are a number or two, for which the call to memcmp() would cost more than the rest. */
ALWAYS_INLINE bool
same_key(struct str a, struct str b)
{
	if (a.len != b.len)
		return false;
	if (a.len >= 8 && a.len <= 16)
		return load_u64(a.ptr) == load_u64(b.ptr) &&
		    load_u64(a.ptr + a.len - 8) == load_u64(b.ptr + a.len - 8);
	if (a.len >= 4 && a.len < 8)
		return load_u32(a.ptr) == load_u32(b.ptr) &&
		    load_u32(a.ptr + a.len - 4) == load_u32(b.ptr + a.len - 4);
	return str_equal(a, b);
}

/*
 * A free slot is 0. The bits under the mask hold an entry's index plus 1. The other bits are those
 * of its hash, so that a search seldom looks at a wrong entry.
 */
static uint32_t
slot_with(const struct table *table, uint32_t hash, size_t index)
{
	return (hash & ~table->mask) | (uint32_t)(index + 1);
}

static void *
value_in(const struct table *table, uint32_t slot)
{
	return table_at(table, (slot & table->mask) - 1);
}

/* The key's slot, or the free one where it would go. */
ALWAYS_INLINE uint32_t *
probe(const struct table *table, struct str key, uint32_t hash)
{
	for (uint32_t i = hash;; i++) {
		uint32_t *slot = &table->slots[i & table->mask];

		if (!*slot ||
		    ((*slot ^ hash) <= table->mask &&
			same_key(table_key(table, value_in(table, *slot)), key)))
			return slot;
	}
}

FLATTEN void *
table_find(const struct table *table, struct str key)
{
	if (!table_count(table))
		return NULL;

	uint32_t slot = *probe(table, key, hash_of(table, key));
	return slot ? value_in(table, slot) : NULL;
}

NOINLINE static bool
double_slots(struct table *table)
{
	size_t count = table->slots ? 2 * ((size_t)table->mask + 1) : 16;
	uint32_t *slots = table->mask < INT32_MAX ? calloc(count, sizeof *slots) : NULL;

	if (!slots) {
		diag_fail_memory(table->entries.diag);
		return false;
	}
	free(table->slots);
	table->slots = slots;
	table->mask = (uint32_t)(count - 1);
	for (size_t index = 0; index < table_count(table); index++) {
		uint32_t hash = hash_of(table, table_key(table, table_at(table, index))), i = hash;

		while (slots[i & table->mask])
			i++;
		slots[i & table->mask] = slot_with(table, hash, index);
	}
	return true;
}

/* Reusing spares means that keys which come and go, such as async ids, allocate nothing. */
static union table_header *
new_entry(struct table *table, size_t key_len)
{
	struct diag *diag = table->entries.diag;
	size_t room = key_room(table, key_len);
	size_t size = room + sizeof(union table_header) + table->value_size;
	bool is_long = key_len > LONGEST_SHORT_KEY;
	union table_header *spare = table->spares && !is_long ? *spares_for(table, key_len) : NULL;

	if (spare) {
		*spares_for(table, key_len) = spare->next_spare;
		memset(spare + 1, 0, table->value_size);
		return spare;
	}

	char *entry = is_long ? allocate(diag, size + SCAN_SLACK)
			      : slabs_take(&table->slabs, size, alignment_of(table), diag);
	return entry ? (union table_header *)(void *)(entry + room) : NULL;
}

NOINLINE static void *
add_entry(struct table *table, struct str key, uint32_t hash, uint32_t *slot)
{
	size_t index = table_count(table);
	union table_header *header;

	if (!buf_room(&table->entries, sizeof(void *)) || !(header = new_entry(table, key.len)))
		return NULL;
	header->index = (uint32_t)index;
	header->key_len = (uint32_t)key.len;
	put_bytes((char *)header - key.len, key.ptr, key.len);

	void *value = header + 1;
	BUF_PUSH(&table->entries, value);
	*slot = slot_with(table, hash, index);
	return value;
}

FLATTEN void *
table_add(struct table *table, struct str key, bool *added)
{
	if (added)
		*added = false;
	if (2 * table_count(table) >= table->mask && !double_slots(table))
		return NULL;

	uint32_t hash = hash_of(table, key);
	uint32_t *slot = probe(table, key, hash);
	if (*slot)
		return value_in(table, *slot);

	void *value = add_entry(table, key, hash, slot);
	if (added)
		*added = value != NULL;
	return value;
}

static uint32_t *
slot_of(const struct table *table, const void *value)
{
	struct str key = table_key(table, value);

	return probe(table, key, hash_of(table, key));
}

/* Later slots move back over the gap, so that probing needs no tombstones. */
static void
free_slot(struct table *table, uint32_t gap)
{
	uint32_t mask = table->mask;

	for (uint32_t i = (gap + 1) & mask; table->slots[i]; i = (i + 1) & mask) {
		uint32_t hash = hash_of(table, table_key(table, value_in(table, table->slots[i])));

		if (((i - hash) & mask) >= ((i - gap) & mask)) {
			table->slots[gap] = table->slots[i];
			gap = i;
		}
	}
	table->slots[gap] = 0;
}

static void
release_entry(struct table *table, void *value)
{
	union table_header *header = (union table_header *)value - 1;

	if (header->key_len > LONGEST_SHORT_KEY) {
		free_long_entry(table, value);
		return;
	}
	if (!table->spares &&
	    !(table->spares = allocate(table->entries.diag, SPARE_LISTS * sizeof(void *))))
		return;

	union table_header **spares = spares_for(table, header->key_len);
	header->next_spare = *spares;
	*spares = header;
}

void
table_remove(struct table *table, void *value)
{
	uint32_t index = header_of(value)->index;
	void *last = *BUF_LAST(&table->entries, void *);

	free_slot(table, (uint32_t)(slot_of(table, value) - table->slots));
	if (last != value) {
		uint32_t *slot = slot_of(table, last);

		*slot = slot_with(table, *slot, index);
		((union table_header *)last - 1)->index = index;
		BUF_ITEMS(&table->entries, void *)[index] = last;
	}
	BUF_POP(&table->entries, void *);
	release_entry(table, value);
}
