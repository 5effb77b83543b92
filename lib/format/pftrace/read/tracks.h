/* From Perfetto's tracks, which have uuids, to ev's processes, tracks and lanes. */
#ifndef FORMAT_PFTRACE_READ_TRACKS_H
#define FORMAT_PFTRACE_READ_TRACKS_H

#include "format/pftrace/pftrace.pb-c.h"
#include "format/pftrace/read/tasks.h"
#include "proto/arena.h"

struct pf_track {
	uint64_t uuid;
	struct pf_track *current; /* what its key now means: itself, unless the uuid was reused */
	uint32_t trace; /* which of several joined traces it is from */
	struct pf_track *parent;
	struct pf_task_ids ids;
	struct buf name, description;
	struct buf merge_key; /* empty if it merges with siblings of its name */
	bool has_rank;
	int32_t rank;

	bool is_counter, is_incremental, has_category;
	uint16_t value_site; /* or 0 */
	int64_t multiplier;
	struct buf key, attrs, unit; /* of a counter's lines */

	/* Known at once for what ev2pftrace wrote; else once resolved. */
	struct ev_track *home;
	bool resolving, lane_is_fixed;
	uint32_t lane; /* 0 while nothing is open, unless fixed */
	struct buf begins; /* of pf_begin */
	int64_t reach; /* the latest end of any event */

	/* For flow_uses.c: open slices; the last times of any event, an end and a whole slice. */
	struct buf open, waiting_flows;
	int64_t latest, latest_end, latest_whole;
};

struct pf_tracks {
	struct pf_places places;
	struct pf_tasks tasks;
	struct table all;
	struct table groups; /* the place of siblings that merge */
	struct table labels; /* how often each was asked for */
	struct buf key, process, label, name;
	struct pf_track *last; /* most events are on the track of the one before */
	uint32_t trace; /* how many joined traces came before this one */
	uint64_t replaced; /* how often a uuid came to mean another track */
};

/* The first word of a key that is no uuid, and so is longer. */
enum { KEY_UNIQUE, KEY_GPU_COUNTER, KEY_GPU_COUNTER_SET, KEY_POWER_RAIL };

void pf_tracks_init(struct pf_tracks *tracks, const struct pf_ftrace *ftrace, struct diag *diag);
void pf_tracks_free(struct pf_tracks *tracks);

/* Each adds what is new, and returns NULL without memory. Results never move. */
struct pf_track *pf_tracks_describe(
    struct pf_tracks *tracks, const Pf__Track *descriptor, int32_t trusted_pid);
MUST_USE struct pf_track *pf_track_of_uuid(struct pf_tracks *tracks, uint64_t uuid);
MUST_USE struct pf_track *pf_track_of_key(struct pf_tracks *tracks, struct str key);

/* The rest is for the second pass, when all descriptors are in. */
MUST_USE struct pf_track *pf_track_of_thread(struct pf_tracks *tracks, int32_t pid, int64_t tid);

/* Gives a track its home. A nameless one is named by its event. */
MUST_USE bool pf_track_resolve(struct pf_tracks *tracks, struct pf_track *track, struct text event);

/* Makes `store` hold the process or track that an Origin gives. */
struct text pf_origin_place(struct pf_tracks *tracks, struct buf *store, ProtobufCBinaryData bytes);

#endif
