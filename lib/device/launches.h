/* Where on the host each piece of device work was launched, by correlation ids or else by flows. */
#ifndef DEVICE_LAUNCHES_H
#define DEVICE_LAUNCHES_H

#include "device/clues.h"
#include "device/layout.h"
#include "device/site.h"
#include "run/queue.h"
#include "timeline/flows.h"
#include "timeline/intervals.h"

struct launch {
	struct site site;
	struct text operator_name; /* of the innermost on its track; the ptr is NULL for none */
};

enum launch_result {
	LAUNCH_NONE, /* it is not on a device, or that device's launches are all unknown */
	LAUNCH_MISSING, /* others on the device have one, so this one's was not recorded */
	LAUNCH_FOUND,
};

struct launches {
	bool follows_any_flow; /* to a slice that is on no device too */
	const struct layout *layout;
	struct queue queue; /* of the one job that joins */
	struct diag *diag; /* that job's, which all that follows has */
	struct flows correlated; /* slices by their correlation ids */
	struct spool without_id;
	struct flows flows;
	struct intervals operators;
	struct sorter *by_time; /* launches whose operator is sought; NULL with no operators */
	uint64_t flow_points;
	struct buf has_arrivals; /* of bool, by track: a flow may lead there */
	struct buf has_departures; /* the same, for lane 0: a launch may be there */
	bool binds_next; /* some flow does, so slices are filed, and not swept */
	bool is_joined;
	uint64_t found; /* links */
	struct sorter *by_serial;
	struct str next; /* the one last taken from `by_serial` */
	int64_t next_serial;
	struct intervals reached; /* slices that a flow leads to, with the launch at its start */
	struct buf has_launches; /* of bool, by process */
	struct buf scratch, name;
};

/* Call launches_free() whatever the result. */
MUST_USE bool launches_open(
    struct launches *launches, const struct layout *layout, struct diag *diag);
void launches_free(struct launches *launches);

/* A slice goes to one of these: the second if launches inside it are to be named after it. */
void launches_add_slice(struct launches *launches, const struct site *site,
    const struct slice_facts *facts, uint64_t serial);
void launches_add_operator(struct launches *launches, const struct site *site,
    const struct slice_facts *facts, struct text name, uint64_t serial);

void launches_add_flow(struct launches *launches, const struct ev_track *track,
    const struct ev *flow, const struct flow_facts *facts);

/* Once the layout is finished, a job links the two sides. Wait for it before reading `found`. */
void launches_start_join(struct launches *launches);
void launches_await_join(struct launches *launches);

enum launch_result launches_search(
    struct launches *launches, const struct site *slice, uint64_t serial, struct launch *launch);

/*
 * The launch of the slice that was added with this serial number, which lasts until the next call.
 * Numbers must only rise. It waits for the join only if the slice can have a launch.
 */
static inline enum launch_result
launches_find(
    struct launches *launches, const struct site *slice, uint64_t serial, struct launch *launch)
{
	return launches->follows_any_flow || layout_on_device(launches->layout, slice->track)
	    ? launches_search(launches, slice, serial, launch)
	    : LAUNCH_NONE;
}

#endif
