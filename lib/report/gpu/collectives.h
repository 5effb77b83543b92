/*
 * How late each device comes to the collectives. A collective ends everywhere at once, so the
 * device that arrives last spends the least time in it, and no clocks need agree.
 */
#ifndef REPORT_GPU_COLLECTIVES_H
#define REPORT_GPU_COLLECTIVES_H

#include "report/gpu/totals.h"
#include "store/spool.h"

struct collectives {
	struct spool arrivals;
	struct buf progress; /* by device, at its latest arrival */
	struct buf offsets; /* by device, at the latest collective that was compared */
	ev_time skew; /* of all devices */
	ev_time doubtful_skew; /* the part of that which uneven ends would explain */
	uint64_t matched; /* those that several devices share */
	uint64_t unmatched; /* kinds that were left out, as the devices have different numbers */
};

struct collectives collectives_new(struct diag *diag);
void collectives_free(struct collectives *collectives);

/* What a slice has in common with the same collective on other devices; never 0. */
uint32_t collective_kind(const struct ev *slice, uint64_t name_hash);

/* Takes a collective, in order of start, and its device's usage before it. */
void collectives_add(
    struct collectives *collectives, const struct work *work, const struct usage *whole);

/* Whether the matches are mostly false, as when a trace has dropped some collectives. */
static inline bool
collectives_end_apart(const struct collectives *collectives)
{
	return 2 * collectives->doubtful_skew > collectives->skew;
}

/* Adds up the lateness in the usage of each step, or else of each device. */
void collectives_match(struct collectives *collectives, struct totals *totals, bool by_step);

#endif
