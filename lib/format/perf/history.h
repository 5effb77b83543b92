/*
 * The state of a thread or a mapping over time. perf drains its CPUs in turn, so both changes and
 * the samples that ask about them come out of order. A history is a buf of changes in time order.
 */
#ifndef FORMAT_PERF_HISTORY_H
#define FORMAT_PERF_HISTORY_H

#include "base/table.h"
#include "format/perf/record.h"

/* Older changes are forgotten. */
#define PERF_HISTORY_LIMIT 256

/* How many forks back a name or a mapping is looked for. */
#define PERF_ANCESTOR_LIMIT 64

struct perf_change {
	uint64_t time;
	uint32_t pid, parent;
	const void *subject;
};

/* The times or addresses for which an answer holds, both included. */
struct perf_range {
	uint64_t first, last;
};

#define PERF_ALWAYS ((struct perf_range){0, UINT64_MAX})

static inline bool
perf_in_range(struct perf_range range, uint64_t value)
{
	return value - range.first <= range.last - range.first;
}

/* Shrinks a range to the side of `edge` that `value` is on. The edge is on the upper side. */
static inline void
perf_narrow(struct perf_range *range, uint64_t value, uint64_t edge)
{
	if (edge <= value)
		range->first = MAX(range->first, edge);
	else
		range->last = MIN(range->last, edge - 1);
}

/* A table of histories, for table_free_bufs(). */
struct table perf_histories_new(struct diag *diag);

/* Of changes at one time, the last to be added wins. */
void perf_history_add(struct table *histories, struct str key, struct perf_change change);

/* The change in force at a time, or NULL. Narrows *valid. The history may be NULL. */
const struct perf_change *perf_history_at(
    const struct buf *history, uint64_t time, struct perf_range *valid);

#endif
