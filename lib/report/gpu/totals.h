/* Adds work up, by device and by step. */
#ifndef REPORT_GPU_TOTALS_H
#define REPORT_GPU_TOTALS_H

#include "base/table.h"
#include "report/gpu/usage.h"

struct totals {
	bool by_step;
	struct buf wholes; /* of usage, by device */
	struct table steps; /* of usage, by device and step */
	struct usage *latest_step; /* that work was added to */
	struct buf edges; /* a heap: those of a step's communication that are yet to come */
};

struct totals totals_new(bool by_step, struct diag *diag);
void totals_free(struct totals *totals);

/* A device's usage so far, until the next call. NULL without memory. */
MUST_USE static inline struct usage *
totals_of_device(struct totals *totals, uint32_t device)
{
	return BUF_SLOT(&totals->wholes, struct usage, device);
}

/* The same for its part in a step, or for all of it with NO_NUMBER. It must have had that work. */
struct usage *totals_find(struct totals *totals, uint32_t device, uint64_t step);

/* Work must come in order of start. */
void totals_add(struct totals *totals, const struct work *work);

/* Appends pointers to the usage of each device that worked, and of each step in order. */
void totals_finish(struct totals *totals, struct buf *wholes, struct buf *steps);

#endif
