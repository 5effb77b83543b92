#include "format/chrome/write/edges.h"

/* Viewers keep nanoseconds, so less than one does no harm. */
void
edges_go_back(struct edges *edges, ev_time time)
{
	if (ev_span_of(time - EV_TIME_MIN).ns == ev_span_of(edges->latest - EV_TIME_MIN).ns)
		return;
	diag_warn(edges->begins.diag, "json.backward_edges",
	    "B and E go back in time, which viewers may mispair; -l pairs them first");
	edges->is_unordered = true;
}
