/*
 * The events of each track, in the order that Perfetto needs where a trace has flows or unfinished
 * slices. Some must wait for what follows them on their track:
 *
 * - a flow with @bind=next, for that slice;
 * - a slice that begins with its parent, for such a flow at that time, which binds to the parent;
 * - the end of an unfinished slice, which Perfetto gets only if the track goes on.
 */
#ifndef FORMAT_PFTRACE_WRITE_QUEUES_H
#define FORMAT_PFTRACE_WRITE_QUEUES_H

#include "format/pftrace/write/flow_events.h"
#include "format/pftrace/write/patterns.h"
#include "format/pftrace/write/tracks.h"

struct pf_queues {
	struct pf_descriptors *descriptors;
	struct pf_patterns *patterns;
	struct pf_flows flows;
	struct buf queues; /* by track */
	size_t waiting_bytes; /* of all flows */
	struct buf fields;
};

struct pf_queues pf_queues_new(struct pf_descriptors *descriptors, struct pf_patterns *patterns);

/* Writes what still waits, and frees all. */
void pf_queues_finish(struct pf_queues *queues, const struct ev_tracks *tracks);

/* `is_last` is for an unfinished slice of no length, which goes inside those that end with it. */
void pf_queue_begin(
    struct pf_queues *queues, const struct ev_track *track, struct pf_event begin, bool is_last);
void pf_queue_end(struct pf_queues *queues, const struct ev_track *track, struct pf_event end,
    bool is_unfinished);

/* An instant or a flow. */
void pf_queue_point(
    struct pf_queues *queues, const struct ev_track *track, const struct ev *ev, uint64_t time);

#endif
