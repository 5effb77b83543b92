/* From Perfetto's tracks, which have uuids, to ev's processes, tracks and lanes. */
#ifndef FORMAT_PFTRACE_READ_TRACKS_H
#define FORMAT_PFTRACE_READ_TRACKS_H

#include "ev/tracks.h"
#include "format/pftrace/pftrace.pb-c.h"
#include "order/sorter.h"
#include "proto/arena.h"

struct pf_track {
	uint64_t uuid, parent;
	struct buf name;
	struct buf merge_key; /* empty if it merges with siblings of its name */
	bool has_rank;
	int32_t rank;

	bool is_counter, is_incremental;
	int64_t multiplier;
	struct buf key, attrs; /* of a counter's lines */

	/* Known at once for a thread, a process and what ev2pftrace wrote; else once resolved. */
	struct ev_track *home;
	bool resolving, lane_is_fixed;
	uint32_t lane; /* 0 while nothing is open, unless fixed */
	uint64_t depth;
};

struct pf_tracks {
	struct ev_tracks places;
	struct table by_uuid;
	struct table groups; /* the place of siblings that merge */
	struct table labels; /* how often each was asked for */
	struct buf states; /* by place */
	struct buf key, process, label, name, fields;
};

struct pf_tracks pf_tracks_new(struct diag *diag);
void pf_tracks_free(struct pf_tracks *tracks);

void pf_tracks_describe(struct pf_tracks *tracks, const Pf__Track *descriptor);
void pf_tracks_name_process(struct pf_tracks *tracks, const Pf__Process *process);
void pf_tracks_name_thread(struct pf_tracks *tracks, const Pf__Thread *thread);
void pf_tracks_name_tree(struct pf_tracks *tracks, const Pf__ProcessTree *tree);

/* Adds a P or T for each name. */
void pf_tracks_give_names(struct pf_tracks *tracks, struct sorter *events);

/* Each adds what is new, and returns NULL without memory. Results never move. */
MUST_USE struct pf_track *pf_track_of_uuid(struct pf_tracks *tracks, uint64_t uuid);
MUST_USE struct pf_track *pf_track_of_thread(struct pf_tracks *tracks, int32_t pid, int64_t tid);
MUST_USE struct ev_track *pf_place_in_process(
    struct pf_tracks *tracks, int32_t pid, struct text label);

/* Gives a track its home, once all descriptors are in. A nameless one is named by its event. */
MUST_USE bool pf_track_resolve(struct pf_tracks *tracks, struct pf_track *track, struct text event);

/* Tracks that share a place each hold a lane of it while they have a slice open. */
uint32_t pf_lane_take(struct pf_tracks *tracks, const struct ev_track *place);
void pf_lane_release(struct pf_tracks *tracks, const struct ev_track *place, uint32_t lane);

/* Makes `store` hold the process or track that an Origin gives. */
struct text pf_origin_place(struct pf_tracks *tracks, struct buf *store, ProtobufCBinaryData bytes);

#endif
