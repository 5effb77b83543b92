/* The jobs that compress and write an output's blocks, while its owner fills the next. */
#ifndef IO_OUTPUT_JOBS_H
#define IO_OUTPUT_JOBS_H

#include "io/output.h"

/* NULL with the run failed. */
MUST_USE struct output_jobs *output_jobs_open(
    struct destination *to, enum codec_kind packing, struct diag *diag);

/*
 * Takes the contents of `bytes` as the next block, and leaves it empty. This and the next are false
 * with the run failed, perhaps by an earlier block.
 */
MUST_USE bool output_jobs_give(struct output_jobs *jobs, struct buf *bytes, bool last);

/* Waits until every block has been written. */
MUST_USE bool output_jobs_finish(struct output_jobs *jobs);

void output_jobs_close(struct output_jobs *jobs);

#endif
