/*
 * What held of a thread or a mapping over time. A recorder may drain its CPUs in turn, so both the
 * changes and the questions can come out of order. A history is a buf of entries in time order.
 */
#ifndef TIMELINE_HISTORY_H
#define TIMELINE_HISTORY_H

#include "base/buf.h"

/* No such pid, tid or CPU. */
#define NO_ID UINT32_MAX

/* How many forks back a name or a mapping is looked for. */
#define HISTORY_ANCESTORS 64

struct history_entry {
	uint64_t time;
	uint32_t pid, parent;
	void *subject;
};

/* The times or addresses for which an answer holds, both included. */
struct range {
	uint64_t first, last;
};

#define RANGE_ALL ((struct range){0, UINT64_MAX})

static inline bool
range_has(struct range range, uint64_t value)
{
	return value - range.first <= range.last - range.first;
}

/* Shrinks a range to the side of `edge` that `value` is on. The edge is on the upper side. */
static inline void
range_narrow(struct range *range, uint64_t value, uint64_t edge)
{
	if (edge <= value)
		range->first = MAX(range->first, edge);
	else
		range->last = MIN(range->last, edge - 1);
}

/* Of entries at one time, the last to be added wins. */
void history_add(struct buf *history, struct history_entry entry);

/* The same for what may change without end: all but the latest 256 entries are forgotten. */
void history_add_recent(struct buf *history, struct history_entry entry);

/* The entry in force at a time, or NULL. Narrows *valid. The history may be NULL. */
const struct history_entry *history_at(
    const struct buf *history, uint64_t time, struct range *valid);

#endif
