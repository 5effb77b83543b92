/* The addresses on a sample's stack: from the kernel's chain, the branch records, or a copy. */
#ifndef FORMAT_PERF_CALLERS_H
#define FORMAT_PERF_CALLERS_H

#include "format/perf/frames.h"
#include "format/perf/sample.h"
#include "symbols/unwind.h"

/* All but the first three members start as zero. */
struct perf_callers {
	struct buf addresses; /* of perf_address, from the leaf */
	struct buf scratch;
	struct perf_frames *frames;
	struct unwinder *unwinder; /* once it is needed */
	uint64_t past_copy, lost; /* stacks that were not unwound to their root */
};

/* Reports the stacks that are not whole, and frees the rest. Call it before the frames finish. */
void perf_callers_finish(struct perf_callers *callers);

/* Fills in `addresses`. */
void perf_callers_find(struct perf_callers *callers, const struct perf_sample *sample);

#endif
