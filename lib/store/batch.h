/* The sorter's records in memory. */
#ifndef STORE_BATCH_H
#define STORE_BATCH_H

#include "base/buf.h"
#include "store/record.h"

/* Up to this many runs of records in order are merged as they lie. More are sorted. */
#define BATCH_FEW_RUNS 64

struct batch_entry {
	int64_t major;
	const char *record;
};

/* Where its first and its last record are. */
struct batch_run {
	size_t first, last;
};

/* Zeroed, with a diag in `records`, it is empty. */
struct batch {
	struct buf records; /* and after them, once sorted, their index */
	size_t count;
	size_t room; /* in the memory at hand, as batch_cost() counts */
	size_t run_count; /* counted up to one more than a few */
	struct batch_run runs[BATCH_FEW_RUNS + 1];
};

/* Sorting takes an entry for each record, and half of one again to merge in. */
#define BATCH_INDEX_COST (3 * sizeof(struct batch_entry) / 2)

static inline size_t
batch_cost(size_t len)
{
	return RECORD_HEAD_SIZE + len + BATCH_INDEX_COST;
}

static inline bool
batch_needs_sort(const struct batch *batch)
{
	return batch->run_count > BATCH_FEW_RUNS;
}

/* The memory that it takes. The spare entries are for rounding, and for aligning the index. */
static inline size_t
batch_size(const struct batch *batch)
{
	return batch->records.len + batch->count * BATCH_INDEX_COST +
	    2 * sizeof(struct batch_entry);
}

/*
 * Makes room for a record, and for more up to a size of `limit`. Addresses may be reserved up to a
 * size of `most`. False with the run failed.
 */
MUST_USE bool batch_grow(struct batch *batch, size_t len, size_t limit, size_t most);

/* As sorter_add(), where there is room. */
MUST_USE ALWAYS_INLINE char *
batch_add(struct batch *batch, struct sort_key key, size_t len)
{
	struct buf *records = &batch->records;
	size_t at = records->len;

	if (!batch_needs_sort(batch)) {
		if (!at ||
		    key_before(
			key, record_key(records->data + batch->runs[batch->run_count - 1].last)))
			batch->runs[batch->run_count++].first = at;
		batch->runs[batch->run_count - 1].last = at;
	}
	buf_claim_ahead(records, 2 * CACHE_LINE);
	batch->count++;
	batch->room -= batch_cost(len);
	records->len += RECORD_HEAD_SIZE + len;
	return put_record_head(records->data + at, key, len);
}

/* The records of a run. Only where no sort is needed. */
struct str batch_run(const struct batch *batch, size_t index);

/* Returns an entry for each record, in order. */
const struct batch_entry *batch_sort(struct batch *batch);

/* The record of an entry, with its head. Those soon after it are fetched meanwhile. */
static inline struct str
batch_record(const struct batch *batch, const struct batch_entry *entries, size_t index)
{
	const size_t ahead = 8;

	if (index + ahead < batch->count)
		__builtin_prefetch(entries[index + ahead].record);
	return record_at(entries[index].record);
}

/* Exchanges the records of two. Each keeps its diag. */
void batch_swap(struct batch *a, struct batch *b);

/* Keeps the memory. */
void batch_clear(struct batch *batch);

#endif
