/*
 * Puts records in time order. perf drains its CPUs in rounds, so no record is older than the newest
 * of the round before the previous one. What must wait spills to scratch space if it is much.
 */
#ifndef FORMAT_PERF_QUEUE_H
#define FORMAT_PERF_QUEUE_H

#include "format/perf/record.h"
#include "store/sorter.h"

struct perf_queue {
	struct diag *diag;
	struct sorter *due, *later; /* at the end of this round, and of the next; or NULL */
	uint64_t due_until, newest;
};

/* Copies a record. Its trailer has its time. */
void perf_queue_add(struct perf_queue *queue, const struct perf_record *record);

/*
 * At the end of a round, call this until it is false, which starts the next round. So two such
 * rounds empty the queue. A record lasts until the next call.
 */
MUST_USE bool perf_queue_next(struct perf_queue *queue, struct perf_record *record);

void perf_queue_free(struct perf_queue *queue);

#endif
