#include "base/table.h"

#include <stdalign.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/limits.h"
#include "base/scan.h"
#include "base/seed.h"

/* Entries with keys up to this length lie side by side in blocks, and share their slack. */
#define LONGEST_PACKED_KEY 256
#define LARGEST_BLOCK (64 * KIB)

struct table_block {
	alignas(max_align_t) struct table_block *older;
	uint32_t used, size; /* of the bytes that follow */
};

/* An entry is this header, the value and the key. */
struct header {
	alignas(max_align_t) uint32_t index;
	uint32_t hash;
	uint32_t key_len, key_capacity;
};

struct table_slot {
	uint32_t hash;
	uint32_t number; /* index + 1, or 0 for a free slot */
};

static const struct header *
header_of(const void *value)
{
	return (const struct header *)value - 1;
}

struct table
table_new(size_t value_size, struct diag *diag)
{
	return (struct table){.value_size = value_size,
	    .seed = random_seed(),
	    .entries = buf_new(diag),
	    .spares = buf_new(diag)};
}

static void
free_entry(struct header *entry)
{
	if (entry->key_capacity > LONGEST_PACKED_KEY)
		free(entry);
}

static void
free_entries(struct buf *values)
{
	for (size_t i = 0; i < BUF_COUNT(values, void *); i++)
		free_entry(BUF_ITEMS(values, struct header *)[i] - 1);
	buf_free(values);
}

void
table_free(struct table *table)
{
	free_entries(&table->entries);
	free_entries(&table->spares);
	for (struct table_block *older; table->block; table->block = older) {
		older = table->block->older;
		free(table->block);
	}
	free(table->slots);
	table->slots = NULL;
	table->slot_count = 0;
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
	return (struct str){(const char *)value + table->value_size, header_of(value)->key_len};
}

uint64_t
stable_hash(struct str s, uint64_t salt)
{
	return XXH3_64bits_withSeed(s.ptr, s.len, salt);
}

/* The key's slot, or the free one where it would go. */
ALWAYS_INLINE struct table_slot *
probe(const struct table *table, struct str key, uint32_t hash)
{
	for (size_t i = hash;; i++) {
		struct table_slot *slot = &table->slots[i & (table->slot_count - 1)];

		if (!slot->number ||
		    (slot->hash == hash &&
			str_equal(table_key(table, table_at(table, slot->number - 1)), key)))
			return slot;
	}
}

FLATTEN void *
table_find(const struct table *table, struct str key)
{
	if (!table_count(table))
		return NULL;

	uint32_t number = probe(table, key, (uint32_t)stable_hash(key, table->seed))->number;
	return number ? table_at(table, number - 1) : NULL;
}

static bool
double_slots(struct table *table)
{
	size_t count = table->slot_count ? 2 * table->slot_count : 16;
	struct table_slot *slots = count <= UINT32_MAX ? calloc(count, sizeof *slots) : NULL;

	if (!slots) {
		diag_fail_memory(table->entries.diag);
		return false;
	}
	for (size_t old = 0; old < table->slot_count; old++) {
		size_t i = table->slots[old].hash;

		if (!table->slots[old].number)
			continue;
		while (slots[i & (count - 1)].number)
			i++;
		slots[i & (count - 1)] = table->slots[old];
	}
	free(table->slots);
	table->slots = slots;
	table->slot_count = count;
	return true;
}

static struct header *
take_from_block(struct table *table, size_t size)
{
	struct table_block *block = table->block;

	size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (!block || block->size - block->used < size) {
		size_t room = MAX(size, block ? MIN(2 * (size_t)block->size, LARGEST_BLOCK) : 0);

		if (!(block = allocate(table->entries.diag, sizeof *block + room + SCAN_SLACK)))
			return NULL;
		*block = (struct table_block){table->block, 0, (uint32_t)room};
		table->block = block;
	}
	block->used += (uint32_t)size;
	return (struct header *)(void *)((char *)(block + 1) + block->used - size);
}

/* Reusing spares means that keys which come and go, such as async ids, allocate nothing. */
static struct header *
new_entry(struct table *table, size_t key_len)
{
	struct header *entry;

	if (table->spares.len) {
		entry = *BUF_LAST(&table->spares, struct header *) - 1;
		BUF_POP(&table->spares, void *);
		if (entry->key_capacity >= key_len) {
			memset(entry + 1, 0, table->value_size);
			return entry;
		}
		/* Its room in a block is lost, so it is not outgrown often. */
		key_len = MAX(key_len, MIN(2 * (size_t)entry->key_capacity, LONGEST_PACKED_KEY));
		free_entry(entry);
	}

	size_t size = sizeof *entry + table->value_size + key_len;
	entry = key_len > LONGEST_PACKED_KEY ? allocate(table->entries.diag, size + SCAN_SLACK)
					     : take_from_block(table, size);
	if (entry)
		entry->key_capacity = (uint32_t)key_len;
	return entry;
}

void *
table_add(struct table *table, struct str key, bool *added)
{
	size_t count = table_count(table);

	if (added)
		*added = false;
	if (2 * count >= table->slot_count && !double_slots(table))
		return NULL;

	uint32_t hash = (uint32_t)stable_hash(key, table->seed);
	struct table_slot *slot = probe(table, key, hash);
	if (slot->number)
		return table_at(table, slot->number - 1);
	if (!buf_room(&table->entries, sizeof(void *)))
		return NULL;

	struct header *entry = new_entry(table, key.len);
	if (!entry)
		return NULL;
	entry->index = (uint32_t)count;
	entry->hash = hash;
	entry->key_len = (uint32_t)key.len;

	void *value = entry + 1;
	put_bytes((char *)value + table->value_size, key.ptr, key.len);
	BUF_PUSH(&table->entries, value);
	*slot = (struct table_slot){hash, entry->index + 1};
	if (added)
		*added = true;
	return value;
}

static struct table_slot *
slot_of(const struct table *table, const void *value)
{
	return probe(table, table_key(table, value), header_of(value)->hash);
}

/* Later slots move back over the gap, so that probing needs no tombstones. */
static void
free_slot(struct table *table, size_t gap)
{
	size_t mask = table->slot_count - 1;

	for (size_t i = (gap + 1) & mask; table->slots[i].number; i = (i + 1) & mask) {
		if (((i - table->slots[i].hash) & mask) >= ((i - gap) & mask)) {
			table->slots[gap] = table->slots[i];
			gap = i;
		}
	}
	table->slots[gap].number = 0;
}

void
table_remove(struct table *table, void *value)
{
	uint32_t index = header_of(value)->index;
	void *last = *BUF_LAST(&table->entries, void *);

	free_slot(table, (size_t)(slot_of(table, value) - table->slots));
	if (last != value) {
		slot_of(table, last)->number = index + 1;
		((struct header *)last - 1)->index = index;
		BUF_ITEMS(&table->entries, void *)[index] = last;
	}
	BUF_POP(&table->entries, void *);
	BUF_PUSH(&table->spares, value);
}
