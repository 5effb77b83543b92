#include "store/batch.h"

#include "base/limits.h"

#define INSERTION_SORT_MOST 12

/* A small input never needs more. Past this, room is reserved at once, to avoid copying. */
#define FIRST_CAPACITY (64 * KIB)
#define AMPLE_CAPACITY (64 * MIB)

bool
batch_grow(struct batch *batch, size_t len, size_t limit, size_t most)
{
	struct buf *records = &batch->records;
	size_t needed = batch_size(batch) + batch_cost(len);
	size_t ample =
	    records->capacity ? MAX(16 * records->capacity, AMPLE_CAPACITY) : FIRST_CAPACITY;

	if (needed > records->capacity) {
		if (!buf_resize(records, MAX(needed, MIN(ample, most))))
			return false;
		records->diag->host->expect_filling(records->data, records->capacity);
	}
	batch->room = MAX(needed, MIN(records->capacity, limit)) - batch_size(batch);
	return true;
}

struct str
batch_run(const struct batch *batch, size_t index)
{
	const struct batch_run *run = &batch->runs[index];
	struct str record = record_at(batch->records.data + run->last);

	return str_between(batch->records.data + run->first, record.ptr + record.len);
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

const struct batch_entry *
batch_sort(struct batch *batch)
{
	const char *record = batch->records.data;
	struct batch_entry *index = BUF_ITEMS(&batch->records, struct batch_entry) +
	    BUF_COUNT(&batch->records, struct batch_entry) + 1;

	for (size_t i = 0; i < batch->count; i++) {
		index[i] = (struct batch_entry){record_key(record).major, record};
		record += record_at(record).len;
	}
	merge_sort(index, batch->count, index + batch->count);
	return index;
}

void
batch_swap(struct batch *a, struct batch *b)
{
	struct batch was_a = *a;

	*a = *b;
	*b = was_a;
	b->records.diag = a->records.diag;
	a->records.diag = was_a.records.diag;
}

void
batch_clear(struct batch *batch)
{
	batch->records.len = 0;
	*batch = (struct batch){.records = batch->records};
}
