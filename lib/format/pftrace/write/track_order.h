/*
 * The events of each track, in the order that Perfetto needs where a trace has flows or unfinished
 * slices. Some must wait for what follows them on their track:
 *
 * - a flow with @bind=next, for that slice;
 * - a slice that begins with its parent, for such a flow at that time, which binds to the parent;
 * - the end of an unfinished slice, which Perfetto gets only if the track goes on.
 */
#ifndef FORMAT_PFTRACE_WRITE_TRACK_ORDER_H
#define FORMAT_PFTRACE_WRITE_TRACK_ORDER_H

#include "format/pftrace/write/event_cache.h"
#include "format/pftrace/write/tracks.h"
#include "timeline/flows.h"

struct pf_track_order {
	struct pf_writer *writer;
	struct pf_descriptors *descriptors;
	struct pf_event_cache *cache;
	struct open_flows open; /* the number of each */
	uint64_t last_flow;
	struct buf tracks; /* what waits on each */
	size_t waiting_bytes; /* of all flows */
	struct buf fields, part, event;
};

struct pf_track_order pf_track_order_new(
    struct pf_descriptors *descriptors, struct pf_event_cache *cache);

/* Writes what still waits, and frees all. */
void pf_track_order_finish(struct pf_track_order *order, const struct ev_tracks *tracks);

/* `is_last` is for an unfinished slice of no length, which goes inside those that end with it. */
void pf_order_begin(struct pf_track_order *order, const struct ev_track *track,
    struct pf_event begin, bool is_last);
void pf_order_end(struct pf_track_order *order, const struct ev_track *track, struct pf_event end,
    bool is_unfinished);

/* An instant or a flow. */
void pf_order_point(
    struct pf_track_order *order, const struct ev_track *track, const struct ev *ev, uint64_t time);

/*
 * flow_events.c: the further fields of a flow's event, which last until the next call. Flows must
 * come in time order. `is_moved` says that the event will have another time than the flow.
 */
struct str pf_describe_flow(struct pf_track_order *order, const struct ev *ev, bool is_moved);

#endif
