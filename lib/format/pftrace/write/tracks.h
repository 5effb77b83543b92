/* The descriptors of processes, tracks, lanes and counters, each written before its first use. */
#ifndef FORMAT_PFTRACE_WRITE_TRACKS_H
#define FORMAT_PFTRACE_WRITE_TRACKS_H

#include "ev/args.h"
#include "ev/numbering.h"
#include "format/pftrace/write/writer.h"

struct pf_descriptors {
	struct pf_writer *writer;
	struct ev_numbering numbering;
	struct buf processes, tracks; /* uuids by index; 0 until described */
	struct table others; /* uuids of deeper tiers, of counters and of lanes' parents */
	uint64_t last_uuid;
	struct buf key, title;
	struct slabs texts; /* of the descriptor in hand */

	/* Known before the first descriptor. */
	struct table flow_tracks, kernel_processes;
	bool has_flows, has_kernel_processes, has_scheduling;
};

/* A pid or tid. The second task to have the id 7 is "7/2" in ev, and is of generation 2. */
struct pf_task_id {
	int32_t number;
	uint32_t generation;
};

/* False for any other label, and for a number that Perfetto cannot hold. */
MUST_USE bool pf_parse_task_id(struct text id, struct pf_task_id *task);

/* What the lines of a counter say of its series. */
struct pf_series {
	struct text name, key, id, cat, unit, description;
};

struct pf_descriptors pf_descriptors_new(struct pf_writer *writer);
void pf_descriptors_free(struct pf_descriptors *descriptors);

/* The track of uuid 0, which says how to order the others, and what was added to all times. */
void pf_describe_trace(struct pf_descriptors *descriptors, uint64_t time_shift);

void pf_note_flow(struct pf_descriptors *descriptors, const struct ev *flow);

/* Takes in a fact named "process". */
void pf_note_process(struct pf_descriptors *descriptors, const struct ev *fact);

/* Whether any lane of a track has a flow. */
bool pf_has_flows(struct pf_descriptors *descriptors, const struct ev_track *track);

/* Also those that had a name but no event. */
void pf_describe_named(struct pf_descriptors *descriptors, const struct ev_tracks *tracks);

COLD uint64_t pf_find_track_uuid(
    struct pf_descriptors *descriptors, const struct ev_track *track, uint64_t tier);

static inline uint64_t
pf_track_uuid(struct pf_descriptors *descriptors, const struct ev_track *track, uint64_t tier)
{
	const uint64_t *known =
	    tier ? NULL : BUF_SLOT(&descriptors->tracks, uint64_t, track->index);

	return known && *known ? *known : pf_find_track_uuid(descriptors, track, tier);
}

uint64_t pf_series_uuid(struct pf_descriptors *descriptors, const struct ev_track *track,
    const struct pf_series *series);

/* counters.c */
void pf_write_counter(struct pf_descriptors *descriptors, const struct ev_track *track,
    const struct ev *ev, uint64_t time);

#endif
