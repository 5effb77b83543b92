/* The processes and tracks of the output, with their names and lanes. */
#ifndef FORMAT_PFTRACE_READ_PLACES_H
#define FORMAT_PFTRACE_READ_PLACES_H

#include "ev/lane_pool.h"
#include "ev/tracks.h"
#include "store/sorter.h"

#define PF_NO_TIME INT64_MIN

/* Where the counters of the whole machine go. */
#define SYSTEM_PROCESS "System"

/* A name replaces one of the same rank or a lower one. */
enum pf_name_rank {
	NAMED_PROVISIONALLY,
	NAMED_BY_KERNEL,
	THREAD_NAMED_BY_TREE,
	NAMED_BY_TYPE,
	NAMED_BY_DESCRIPTOR,
	PROCESS_NAMED_BY_TREE,
	NAMED_BY_ORIGIN,
};

/* What is kept beside an ev_track. One with an empty id stands for its process. */
struct pf_place {
	struct pf_track *track; /* the first that was this thread */
	struct lane_pool lanes;
	enum pf_name_rank rank;
	struct buf description;
	int64_t latest_begin; /* of a slice on any lane */
	int64_t reach; /* the latest end of any event on its tracks */
};

struct pf_places {
	struct ev_tracks named;
	struct buf states; /* of pf_place, by index */
	struct buf fields;
};

struct pf_places pf_places_new(struct diag *diag);
void pf_places_free(struct pf_places *places);

/* The functions below take NULL for a place that there was no memory for. */

/* Lasts until the next call. */
MUST_USE struct pf_place *pf_place_of(struct pf_places *places, const struct ev_track *place);

/* An empty name or description changes nothing. */
void pf_place_name(
    struct pf_places *places, struct ev_track *place, struct text name, enum pf_name_rank rank);
void pf_place_describe(struct pf_places *places, struct ev_track *place, struct text description);
void pf_place_sort(struct ev_track *place, int64_t sort);

/* Takes in a P or T line. */
void pf_places_take_name(struct pf_places *places, const struct ev *ev, enum pf_name_rank rank);

/* Tracks that share a place each hold a lane of it while they have a slice open. */
uint32_t pf_lane_take(struct pf_places *places, const struct ev_track *place);
void pf_lane_release(struct pf_places *places, const struct ev_track *place, uint32_t lane);

/* Adds a P or T for each name. */
void pf_places_give_names(struct pf_places *places, struct sorter *events);

#endif
