/* The sorter's records on disk: sorted runs, end to end in one scratch file. */
#ifndef STORE_RUNS_H
#define STORE_RUNS_H

#include "base/buf.h"
#include "base/limits.h"
#include "store/record.h"
#include "store/scratch.h"

/* What is worth a system call. */
#define RUNS_CHUNK (128 * KIB)

struct runs {
	struct scratch file;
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

/* Appends some records in order, up to that at `last`. They start a new run unless they go on. */
void runs_add(struct runs *runs, struct str records, const char *last);

static inline void
runs_add_record(struct runs *runs, struct str record)
{
	runs_add(runs, record, record.ptr);
}

/* Writes what is held back, so that all can be read. */
void runs_flush(struct runs *runs);

#endif
