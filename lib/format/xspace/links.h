/* XSpace's links as flows: from producers to consumers, and from launches to kernels. */
#ifndef FORMAT_XSPACE_LINKS_H
#define FORMAT_XSPACE_LINKS_H

#include "format/xspace/plane.h"
#include "timeline/flows.h"

/* Where an event with links is. */
struct xlink_end {
	ev_time time;
	uint64_t pid, tid;
};

void xlinks_add(
    struct flows *flows, const struct xlinks *links, bool on_device, struct xlink_end end);

/* Each consumer gets a flow from the latest producer before it, or else from the first. */
void xlinks_emit(struct flows *flows, struct ev_sink *sink, struct diag *diag);

#endif
