/*
 * Flows as Perfetto's legacy flow events, which bind to the innermost open slice of their track.
 * Its newer flow ids can only sit on a begin or an end, and a launch is in the middle of a slice.
 */
#ifndef FORMAT_PFTRACE_WRITE_FLOW_EVENTS_H
#define FORMAT_PFTRACE_WRITE_FLOW_EVENTS_H

#include "format/pftrace/write/args.h"
#include "timeline/flows.h"

/* The field of a TrackEvent, and its own. */
enum { EVENT_LEGACY = 6 };
enum { LEGACY_PHASE = 2, LEGACY_ID = 6, LEGACY_BINDS_ENCLOSING = 12, LEGACY_SCOPE = 14 };

struct pf_flows {
	struct pf_args *args;
	struct open_flows open; /* the number of each */
	uint64_t last_number;
	struct buf fields, part, event;
};

struct pf_flows pf_flows_new(struct pf_args *args);
void pf_flows_free(struct pf_flows *flows);

/*
 * The further fields of a flow's event, which last until the next call. Flows must come in time
 * order. `is_moved` says that the event will have another time than the flow.
 */
struct str pf_describe_flow(struct pf_flows *flows, const struct ev *ev, bool is_moved);

#endif
