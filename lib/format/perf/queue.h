/*
 * Puts records in time order. perf drains its CPUs in rounds, so no record is older than the newest
 * of the round before the previous one. What must wait spills to scratch space if it is much.
 */
#ifndef FORMAT_PERF_QUEUE_H
#define FORMAT_PERF_QUEUE_H

#include "format/perf/record.h"
#include "io/input.h"
#include "store/sorter.h"

struct perf_queue {
	struct input *in;
	struct buf body; /* of the last record that was read again */
	size_t copied; /* bytes in this round */
	struct sorter *due, *later; /* at the end of this round, and of the next; or NULL */
	uint64_t due_until, newest;
};

static inline struct perf_queue
perf_queue_new(struct input *in)
{
	return (struct perf_queue){in, buf_new(in->diag)};
}

/* The record's trailer has its time. */
void perf_queue_add(struct perf_queue *queue, const struct perf_record *record);

/*
 * At the end of a round, call this until it is false, which starts the next round. So two such
 * rounds empty the queue. A record lasts until the next call.
 */
MUST_USE bool perf_queue_next(struct perf_queue *queue, struct perf_record *record);

void perf_queue_free(struct perf_queue *queue);

#endif
