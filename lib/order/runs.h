/* The sorter's records on disk: sorted runs, end to end in one scratch file, and their merge. */
#ifndef ORDER_RUNS_H
#define ORDER_RUNS_H

#include "base/buf.h"
#include "order/record.h"

struct runs {
	int fd; /* -1 until the first write */
	struct buf starts; /* uint64_t offsets */
	uint64_t size;
	struct sort_key last_key;
	struct buf unwritten;
};

struct runs runs_new(struct diag *diag);
void runs_free(struct runs *runs);

static inline size_t
runs_count(const struct runs *runs)
{
	return BUF_COUNT(&runs->starts, uint64_t);
}

/* Appends a record with its head. One that is out of order starts a new run. */
void runs_add(struct runs *runs, struct str record);

struct merge {
	const struct runs *runs;
	struct buf cursors; /* one for each run */
	struct buf heap; /* pointers to the cursors with a record left, the least first */
	bool started;
};

/* Merges `count` runs from `first`, with buffers that share the budget. Call merge_free(). */
void merge_start(struct merge *merge, struct runs *runs, size_t first, size_t count, size_t budget);

/* The next record with its head, which lasts until the next call. Empty at the end. */
struct str merge_next(struct merge *merge);

void merge_free(struct merge *merge);

#endif
