/*
 * A GPU's stream runs one thing at a time, so a kernel that outlasts later work of its stream has a
 * wrong end. Smaller overlaps are normal: clocks jitter, and a kernel may be let in early.
 */
#ifndef REPORT_GPU_OVERRUNS_H
#define REPORT_GPU_OVERRUNS_H

#include "report/gpu/devices.h"
#include "report/gpu/totals.h"

/* Work must come in order of start. `streams` starts empty, and is kept by track. */
void overruns_see(struct buf *streams, const struct work *work);

/* Names the longest overrun that matters to the figures, if there is one. */
void overruns_report(const struct buf *streams, struct totals *totals,
    const struct devices *devices, struct paged_file *names);

#endif
