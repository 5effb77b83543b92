/* The runs of all CPUs, merged by time. A job merges each block while the last one is replayed. */
#ifndef FORMAT_PFTRACE_FTRACE_MERGE_H
#define FORMAT_PFTRACE_FTRACE_MERGE_H

#include "base/buf.h"
#include "format/pftrace/ftrace/runs.h"

struct pf_merge;

/* NULL with the run failed. */
MUST_USE struct pf_merge *pf_merge_open(struct diag *diag);

/* NULL is ignored. */
void pf_merge_close(struct pf_merge *merge);

/* There is at least one entry. */
void pf_merge_add(struct pf_merge *merge, struct run_head head, struct str entries);

/*
 * Ends adding. The next entries, each after its run_origin, which last until the next call. Empty
 * at the end, and once the run has failed.
 */
MUST_USE struct str pf_merge_next(struct pf_merge *merge);

#endif
