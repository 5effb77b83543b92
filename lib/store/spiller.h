/* Sorts the sorter's full batches and writes them to its runs, on a job where there are threads. */
#ifndef STORE_SPILLER_H
#define STORE_SPILLER_H

#include "store/batch.h"
#include "store/runs.h"

struct spiller;

/* NULL with the run failed. */
MUST_USE struct spiller *spiller_open(struct diag *diag);

/*
 * Takes the records of a batch, and leaves it empty. With threads its budget is halved the first
 * time, so that from then on one half fills while the other is written.
 */
void spiller_take(struct spiller *spiller, struct batch *batch);

/* Waits for the last batch and frees the spiller. The runs are then the caller's. */
struct runs spiller_finish(struct spiller *spiller);

#endif
