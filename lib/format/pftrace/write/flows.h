/* Flows, which in Perfetto are numbers that ride on other events. */
#ifndef FORMAT_PFTRACE_WRITE_FLOWS_H
#define FORMAT_PFTRACE_WRITE_FLOWS_H

#include "ev/flow_ids.h"
#include "ev/tracks.h"
#include "format/pftrace/write/args.h"

struct pf_flows {
	struct pf_args *args;
	struct flow_ids ids;
	struct buf waiting; /* by track, a stack of finishes that bind to its next slice */
	size_t waiting_bytes;
	struct buf fields, annotation;
};

struct pf_flows pf_flows_new(struct pf_args *args);
void pf_flows_free(struct pf_flows *flows);

/* Keeps a flow that binds to the next slice. False if it is another, or there is no room. */
MUST_USE bool pf_flows_hold(
    struct pf_flows *flows, const struct ev_track *track, const struct ev *ev);

bool pf_flows_are_waiting(const struct pf_flows *flows, const struct ev_track *track);

/* These put flows on the open event: a new one, or those that wait on a track. */
void pf_flows_attach(struct pf_flows *flows, const struct ev *ev);
void pf_flows_attach_waiting(struct pf_flows *flows, const struct ev_track *track);

#endif
