/* Arrows from producers to their consumers, and from launches to their kernels. */
#ifndef FORMAT_XSPACE_FLOWS_H
#define FORMAT_XSPACE_FLOWS_H

#include "format/xspace/plane.h"
#include "store/sorter.h"

struct xflow_end {
	ev_time time;
	uint64_t pid, tid;
};

/* The two ends of a flow can be anywhere in the file, so they meet in a sorter. */
void xflows_add(
    struct sorter *ends, const struct xlinks *links, bool on_device, struct xflow_end end);

/* Each consumer gets a flow from the latest producer before it, or else from the first. */
void xflows_emit(struct sorter *ends, struct ev_sink *sink, struct diag *diag);

#endif
