/* Where on the host each piece of device work was launched, by correlation ids or else by flows. */
#ifndef DEVICE_LAUNCHES_H
#define DEVICE_LAUNCHES_H

#include "device/operators.h"
#include "run/job.h"
#include "store/spill_queue.h"
#include "timeline/intervals.h"

enum launch_result {
	LAUNCH_NONE, /* it is not on a device, or that device's launches are all unknown */
	LAUNCH_MISSING, /* others on the device have one, so this one's was not recorded */
	LAUNCH_FOUND,
};

struct launches {
	bool follows_any_flow; /* to a slice that is on no device too */
	const struct layout *layout;
	struct job job;
	struct diag *run_diag;
	struct diag *diag; /* of all that follows, which the job uses */
	size_t budget;
	struct operators operators;
	struct sorter *by_id; /* the slices with a correlation id, until they are joined */
	struct spill_queue without_id, flows;
	bool has_flows;
	uint64_t found; /* links */
	struct sorter *by_serial;
	struct str next; /* the one last taken from `by_serial` */
	int64_t next_serial;
	struct intervals reached; /* slices that a flow leads to, with the launch at its start */
	struct buf has_launches; /* of bool, by process */
	struct buf scratch;
};

/* Call launches_free() whatever the result. */
MUST_USE bool launches_open(
    struct launches *launches, const struct layout *layout, size_t budget, struct diag *diag);
void launches_free(struct launches *launches);

void launches_add_slice(struct launches *launches, const struct site *site,
    const struct slice_facts *facts, uint64_t serial);

static inline void
launches_add_operator(
    struct launches *launches, const struct site *site, struct text name, uint64_t serial)
{
	operators_add(&launches->operators, site, name, serial);
}

void launches_add_flow(struct launches *launches, const struct ev_track *track,
    const struct ev *flow, const struct ev_attrs *attrs);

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
