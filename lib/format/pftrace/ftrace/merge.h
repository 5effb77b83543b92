/* The runs of all CPUs, merged by time. A job merges each block while the last one is replayed. */
#ifndef FORMAT_PFTRACE_FTRACE_MERGE_H
#define FORMAT_PFTRACE_FTRACE_MERGE_H

#include "base/buf.h"
#include "format/pftrace/ftrace/runs.h"
#include "run/queue.h"

/* For a queue of depth 1, which these two are then given. */
extern const struct queue_steps pf_merge_steps;

/* There is at least one entry. */
void pf_merge_add(struct queue *queue, struct run_head head, struct str entries);

/*
 * Ends adding. The next entries, each after its run_origin, which last until the next call. Empty
 * at the end, and once the run has failed.
 */
MUST_USE struct str pf_merge_next(struct queue *queue);

#endif
