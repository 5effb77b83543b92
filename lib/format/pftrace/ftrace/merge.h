/* The merge of runs by time. A job merges a block while one is replayed. */
#ifndef FORMAT_PFTRACE_FTRACE_MERGE_H
#define FORMAT_PFTRACE_FTRACE_MERGE_H

#include "format/pftrace/ftrace/runs.h"
#include "run/queue.h"

struct run_origin {
	uint16_t cpu;
	uint16_t form;
} __attribute__((packed, may_alias));

/* Runs are sorted by their first times, so the events themselves need only be merged. */
struct run_head {
	int64_t first;
	uint64_t serial; /* for ties. A loss has 0, and so comes first */
	struct run_origin origin;
} __attribute__((packed, may_alias));

/* Of a skimmed bundle, in the reader's source. */
struct bundle_place {
	uint64_t offset;
	uint32_t len;
	uint32_t compact_at, compact_len;
} __attribute__((packed, may_alias));

/* For a queue of depth 1, whose owner is the reader, and which these are then given. */
extern const struct queue_steps pf_merge_steps;

/* There is at least one entry. */
void pf_merge_add_run(struct queue *queue, struct run_head head, struct str entries);

/*
 * In place of a bundle's runs, with RUN_FORMS as the form. Each will add its own form to the serial
 * number. `names` is as a run_maker's.
 */
void pf_merge_add_place(
    struct queue *queue, struct run_head head, struct bundle_place place, struct str names);

/*
 * Ends adding. The next entries, each after its run_origin, which last until the next call. Empty
 * at the end, and once the run has failed.
 */
MUST_USE struct str pf_merge_next(struct queue *queue);

#endif
