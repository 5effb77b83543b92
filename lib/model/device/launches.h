/* Where on the host each piece of device work was launched, by correlation ids or else by flows. */
#ifndef MODEL_DEVICE_LAUNCHES_H
#define MODEL_DEVICE_LAUNCHES_H

#include "base/job.h"
#include "io/spill_queue.h"
#include "model/device/layout.h"
#include "order/intervals.h"
#include "order/short_time.h"

/* Where and when something happened. */
struct site {
	ev_time start, end;
	const struct ev_track *track;
};

/* The same, for records that spill. */
struct short_site {
	struct short_time start, end;
	uint32_t track;
} __attribute__((packed));

static inline struct short_site
shorten_site(const struct site *site)
{
	return (struct short_site){
	    shorten_time(site->start), shorten_time(site->end), (uint32_t)site->track->index};
}

static inline struct site
whole_site(struct short_site site, const struct ev_tracks *tracks)
{
	return (struct site){
	    whole_time(site.start), whole_time(site.end), table_at(&tracks->tracks, site.track)};
}

static inline struct site
site_of(const struct ev *ev, const struct ev_track *track)
{
	return (struct site){ev->time, ev_end_time(ev), track};
}

enum launch_result {
	LAUNCH_NONE, /* it is not on a device, or that device's launches are all unknown */
	LAUNCH_MISSING, /* others on the device have one, so this one's was not recorded */
	LAUNCH_FOUND,
};

struct launches {
	bool follows_any_flow; /* to a slice that is on no device too */
	uint64_t found; /* links, once they are joined */

	const struct layout *layout;
	struct job job;
	struct diag *run_diag;
	struct diag *diag; /* of all that follows, which the job uses */
	size_t budget;
	struct spill_queue slices, flows;
	bool has_flows;
	struct sorter *by_serial;
	struct short_site next; /* the one last taken from `by_serial` */
	int64_t next_serial;
	struct intervals reached; /* slices that a flow leads to, with the site of its start */
	struct buf has_launches; /* of bool, by process */
	struct buf scratch;
};

/* Call launches_free() whatever the result. */
MUST_USE bool launches_open(
    struct launches *launches, const struct layout *layout, size_t budget, struct diag *diag);
void launches_free(struct launches *launches);

void launches_add_slice(struct launches *launches, const struct site *site,
    const struct slice_facts *facts, uint64_t serial);
void launches_add_flow(struct launches *launches, const struct ev_track *track,
    const struct ev *flow, const struct ev_attrs *attrs);

/* Once the layout is finished, a job links the two sides. Wait for it before any other use. */
void launches_start_join(struct launches *launches);
void launches_await_join(struct launches *launches);

enum launch_result launches_search(
    struct launches *launches, const struct site *slice, uint64_t serial, struct site *launch);

/* The launch of the slice that was added with this serial number. Numbers must only rise. */
static inline enum launch_result
launches_find(
    struct launches *launches, const struct site *slice, uint64_t serial, struct site *launch)
{
	return launches->follows_any_flow || layout_on_device(launches->layout, slice->track)
	    ? launches_search(launches, slice, serial, launch)
	    : LAUNCH_NONE;
}

#endif
