/* The lines of a plane, as tracks with their slices. */
#ifndef FORMAT_XSPACE_LINE_H
#define FORMAT_XSPACE_LINE_H

#include "format/xspace/plane.h"
#include "order/sorter.h"

struct xlines {
	struct xplane *plane; /* NULL if it is not shown; its events are then only counted */
	struct ev_sink *sink;
	struct sorter *flow_ends; /* NULL for no flows */
	uint64_t pid;
	bool on_device;
	uint64_t shown, hidden; /* events */
};

/* `walk` is the plane. */
void xlines_emit(struct xlines *lines, struct walk walk);

#endif
