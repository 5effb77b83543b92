/* Merging sorted runs, from memory or from disk. Of equal records, the earlier run's is first. */
#ifndef STORE_RUN_MERGE_H
#define STORE_RUN_MERGE_H

#include "store/batch.h"
#include "store/runs.h"

struct cursor {
	struct str rest; /* starts with the record in hand */
	struct buf window; /* where `rest` lies, if the run is on disk */
	uint64_t offset, end; /* of what is still there */
};

struct merge {
	struct scratch file; /* borrowed, of the runs on disk */
	struct buf cursors; /* one for each run */
	struct buf heap; /* of the cursors with a record left, the least first */
	struct cursor *least; /* that gave the latest record; NULL at the start and at the end */
	int64_t rival; /* the least major key of the others */
};

/* The runs of a batch that needs no sort. Call merge_free(). */
void merge_start_batch(struct merge *merge, const struct batch *batch);

/* `count` runs from `first`, with buffers that share that much memory. Call merge_free(). */
void merge_start(struct merge *merge, struct runs *runs, size_t first, size_t count, size_t memory);

struct str merge_choose(struct merge *merge);

/* The next record with its head, which lasts until the next call. Empty at the end. */
static inline struct str
merge_next(struct merge *merge)
{
	if (merge->least) {
		struct str *rest = &merge->least->rest;

		*rest = str_after(*rest, record_at(rest->ptr).len);
		if (rest->len >= RECORD_HEAD_SIZE && rest->len >= record_at(rest->ptr).len &&
		    record_key(rest->ptr).major < merge->rival)
			return record_at(rest->ptr);
	}
	return merge_choose(merge);
}

void merge_free(struct merge *merge);

#endif
