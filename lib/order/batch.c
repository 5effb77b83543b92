#include "order/batch.h"

#include "base/os.h"

#define INSERTION_SORT_MOST 12
#define PREFETCH_AHEAD 8

struct batch_entry {
	int64_t major;
	const char *record;
};

/* With an index, and half of one again to merge in. */
static size_t
size_with(const struct batch *batch, size_t len)
{
	size_t count = batch->count + 1;

	return batch->records.len + RECORD_HEAD_SIZE + len +
	    (count + count / 2 + 2) * sizeof(struct batch_entry);
}

bool
batch_has_room(const struct batch *batch, size_t len)
{
	return !batch->count || size_with(batch, len) <= batch->budget;
}

char *
batch_add(struct batch *batch, struct sort_key key, size_t len)
{
	struct buf *records = &batch->records;
	size_t needed = size_with(batch, len);
	uint32_t stored_len = (uint32_t)len;

	if (needed > records->capacity) {
		size_t ample = MIN(MAX(16 * records->capacity, SORT_DEFAULT_BUDGET), batch->budget);

		if (!buf_resize(records, MAX(needed, ample)))
			return NULL;
		os_expect_filling(records->data, records->capacity);
	}
	if (batch->count++ && key_before(key, batch->last_key))
		batch->disordered = true;
	batch->last_key = key;

	char *to = put_bytes(records->data + records->len, &key, sizeof key);
	to = put_bytes(to, &stored_len, sizeof stored_len);
	buf_commit(records, to + len);
	return to;
}

static inline bool
before(const struct batch_entry *a, const struct batch_entry *b)
{
	if (a->major != b->major)
		return a->major < b->major;
	return key_before(record_key(a->record), record_key(b->record));
}

static void
insertion_sort(struct batch_entry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct batch_entry moving = entries[i];
		size_t gap = i;

		for (; gap > 0 && before(&moving, &entries[gap - 1]); gap--)
			entries[gap] = entries[gap - 1];
		entries[gap] = moving;
	}
}

/* The first of some sorted entries that `entry` goes before. */
static struct batch_entry *
first_after(struct batch_entry *entries, size_t count, const struct batch_entry *entry)
{
	while (count) {
		size_t half = count / 2;

		if (before(entry, &entries[half])) {
			count = half;
		} else {
			entries += half + 1;
			count -= half + 1;
		}
	}
	return entries;
}

/* Traces are mostly long runs in order, so only the part where two halves overlap is merged. */
static void
merge_sort(struct batch_entry *entries, size_t count, struct batch_entry *spare)
{
	if (count <= INSERTION_SORT_MOST) {
		insertion_sort(entries, count);
		return;
	}

	struct batch_entry *right = entries + count / 2;
	struct batch_entry *end = entries + count;
	merge_sort(entries, count / 2, spare);
	merge_sort(right, count - count / 2, spare);
	if (!before(right, right - 1))
		return;

	struct batch_entry *to = first_after(entries, count / 2, right);
	struct batch_entry *left_end = spare + (right - to);
	memcpy(spare, to, (size_t)(right - to) * sizeof *to);
	while (spare < left_end)
		*to++ = right < end && before(right, spare) ? *right++ : *spare++;
}

void
batch_sort(struct batch *batch)
{
	if (!batch->disordered)
		return;

	const char *record = batch->records.data;
	struct batch_entry *index = BUF_ITEMS(&batch->records, struct batch_entry) +
	    BUF_COUNT(&batch->records, struct batch_entry) + 1;
	for (size_t i = 0; i < batch->count; i++) {
		index[i] = (struct batch_entry){record_key(record).major, record};
		record += record_at(record).len;
	}
	merge_sort(index, batch->count, index + batch->count);
	batch->index = index;
}

struct str
batch_next(struct batch *batch)
{
	if (batch->taken == batch->count)
		return (struct str){0};
	if (batch->index && batch->taken + PREFETCH_AHEAD < batch->count)
		__builtin_prefetch(batch->index[batch->taken + PREFETCH_AHEAD].record);

	struct str record = record_at(batch->index ? batch->index[batch->taken].record
						   : batch->records.data + batch->taken_size);
	batch->taken++;
	batch->taken_size += record.len;
	return record;
}

void
batch_clear(struct batch *batch)
{
	batch->records.len = 0;
	*batch = (struct batch){.budget = batch->budget, .records = batch->records};
}
