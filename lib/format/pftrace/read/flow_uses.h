/*
 * Perfetto's events only list flow ids: whether one starts a flow depends on all that came before.
 * So the uses are gathered in the tracker, which needs no memory for the flows that never end.
 *
 * Perfetto binds a use to the slice of its event, and ev to the innermost slice at its time. Where
 * those differ, the use moves to the nearest time at which its own slice is the innermost.
 */
#ifndef FORMAT_PFTRACE_READ_FLOW_USES_H
#define FORMAT_PFTRACE_READ_FLOW_USES_H

#include "format/pftrace/read/replay.h"
#include "timeline/flows.h"

struct pf_flow_uses {
	struct pf_replay *replay;
	struct flows uses;
	struct buf ended; /* uses on the ends at the time `now` */
	int64_t now;
	struct buf scratch;
};

struct pf_flow_uses pf_flow_uses_new(struct pf_replay *replay);

/* Takes every event of a track in time order, with its pf_flow list. Keeps the track's `open`. */
void pf_flow_uses_take(struct pf_flow_uses *flows, struct pf_track *track, const struct ev *ev,
    int64_t time, struct str ids);

/* Gives out the starts, steps and finishes, and frees all. */
void pf_flow_uses_finish(struct pf_flow_uses *flows);

#endif
