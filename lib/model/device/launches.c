/* Both joins sort their two sides by id and time, so nothing waits in memory for its other side. */
#include "model/device/launches.h"

#include <stdlib.h>

#include "ev/args.h"
#include "order/event_key.h"

/* Work can seem to start before its launch, since the device's clock is another. */
#define MOST_EARLY 65536

struct link_end {
	struct short_site site;
	uint64_t id;
	union {
		uint64_t serial; /* of a slice */
		struct {
			char kind;
			bool binds_next;
		} flow;
	};
} __attribute__((packed, may_alias));

struct arrival {
	struct short_site origin;
	uint32_t track;
	bool binds_next;
};

struct join {
	struct launches *launches;
	struct sorter *by_id;
	struct buf calls; /* of link_end: the latest in each input of evmerge */
	struct buf early; /* of link_end */
	struct intervals unlinked; /* slices that a flow may lead to, grouped by track */
	bool needs_flows;
};

bool
launches_open(
    struct launches *launches, const struct layout *layout, size_t budget, struct diag *run_diag)
{
	struct diag *diag = allocate(run_diag, sizeof *diag);

	if (!diag)
		return false;
	diag_mute(run_diag, diag);
	*launches = (struct launches){.layout = layout,
	    .run_diag = run_diag,
	    .diag = diag,
	    .budget = budget / 4,
	    .slices = spill_queue_new(diag),
	    .flows = spill_queue_new(diag),
	    .by_serial = sorter_open(budget / 16, diag),
	    .next_serial = -1,
	    .has_launches = buf_new(diag),
	    .scratch = buf_new(diag)};

	bool is_open = intervals_open(&launches->reached, budget / 4, diag) && launches->by_serial;
	diag_take_failure(run_diag, diag);
	return is_open;
}

void
launches_free(struct launches *launches)
{
	if (!launches->diag)
		return;
	spill_queue_free(&launches->slices);
	spill_queue_free(&launches->flows);
	sorter_close(launches->by_serial);
	intervals_free(&launches->reached);
	buf_free(&launches->has_launches);
	buf_free(&launches->scratch);
	free(launches->diag);
}

static inline void
add_end(struct spill_queue *queue, const struct link_end *end)
{
	char *to = spill_queue_add(queue, sizeof *end);

	if (to)
		*(struct link_end *)to = *end;
}

/* NULL after the last. */
static inline const struct link_end *
next_end(struct spill_queue *queue)
{
	struct str record;

	return spill_queue_next(queue, &record) ? (const struct link_end *)record.ptr : NULL;
}

void
launches_add_slice(struct launches *launches, const struct site *site,
    const struct slice_facts *facts, uint64_t serial)
{
	if (!facts->correlation && !may_be_work(facts->role) && !launches->follows_any_flow)
		return;

	struct link_end end = {shorten_site(site), facts->correlation, {serial}};
	add_end(&launches->slices, &end);
}

void
launches_add_flow(struct launches *launches, const struct ev_track *track, const struct ev *flow,
    const struct ev_attrs *attrs)
{
	struct site site = site_of(flow, track);
	struct link_end end = {shorten_site(&site), stable_hash(text_str(attrs->id), 0),
	    .flow = {(char)flow->kind, text_equal(attrs->bind, TEXT("next"))}};

	add_end(&launches->flows, &end);
	launches->has_flows = true;
}

static const struct ev_track *
track_at(const struct launches *launches, size_t index)
{
	return table_at(&launches->layout->tracks->tracks, index);
}

static bool
is_on_device(const struct launches *launches, size_t track)
{
	return layout_on_device(launches->layout, track_at(launches, track));
}

static void
count_launch(struct launches *launches, size_t track)
{
	bool *has_launches =
	    BUF_SLOT(&launches->has_launches, bool, track_at(launches, track)->process->index);

	if (has_launches)
		*has_launches |= is_on_device(launches, track);
	launches->found++;
}

/* At one time a call comes before its work. */
static void
sort_by_id(struct sorter *sorter, const struct link_end *end, bool comes_second)
{
	uint128 since = (uint128)(whole_time(end->site.start) - EV_TIME_MIN) << 1 | comes_second;

	sorter_add_bytes(sorter,
	    (struct sort_key){(int64_t)end->id, {(uint64_t)(since >> 64), (uint64_t)since}},
	    STR_OF(*end));
}

static inline bool
take_sorted(struct sorter *sorter, struct sort_key *key, void *to, size_t size)
{
	struct str record;

	if (!sorter_next(sorter, key, &record))
		return false;
	memcpy(to, record.ptr, size);
	return true;
}

static void
leave_to_flows(struct join *join, const struct link_end *slice)
{
	struct interval interval = {
	    whole_time(slice->site.start), whole_time(slice->site.end), .track = slice->site.track};

	if (join->launches->has_flows)
		intervals_add(&join->unlinked, &interval, STR(""), slice->serial);
}

static struct link_end *
call_for(struct join *join, const struct link_end *end)
{
	return BUF_SLOT(&join->calls, struct link_end,
	    layout_of(join->launches->layout, track_at(join->launches, end->site.track)->process)
		->input);
}

static bool
link_to_call(struct join *join, const struct link_end *work)
{
	const struct link_end *call = call_for(join, work);

	if (!call || call->id != work->id)
		return false;
	sorter_add_bytes(join->launches->by_serial, (struct sort_key){(int64_t)work->serial},
	    STR_OF(call->site));
	count_launch(join->launches, work->site.track);
	return true;
}

static void
link_early_work(struct join *join)
{
	const struct link_end *early = BUF_ITEMS(&join->early, struct link_end);

	for (size_t i = 0; i < BUF_COUNT(&join->early, struct link_end); i++) {
		if (!link_to_call(join, &early[i]))
			leave_to_flows(join, &early[i]);
	}
	join->early.len = 0;
}

static void
join_correlations(struct join *join)
{
	struct launches *launches = join->launches;
	struct sort_key key;
	struct link_end end;

	for (const struct link_end *slice; (slice = next_end(&launches->slices));) {
		bool on_device = is_on_device(launches, slice->site.track);

		if (slice->id)
			sort_by_id(join->by_id, slice, on_device);
		if (on_device ? !slice->id : launches->follows_any_flow) {
			leave_to_flows(join, slice);
			join->needs_flows = true;
		}
	}
	spill_queue_free(&launches->slices);
	for (uint64_t id = 0; take_sorted(join->by_id, &key, &end, sizeof end); id = end.id) {
		struct link_end *call;

		if (end.id != id || BUF_COUNT(&join->early, struct link_end) == MOST_EARLY)
			link_early_work(join);
		if (!is_on_device(launches, end.site.track) && (call = call_for(join, &end)))
			*call = end;
		else if (!link_to_call(join, &end))
			BUF_PUSH(&join->early, end);
	}
	link_early_work(join);
}

/* Fills a sorter with each step and finish of a flow, in time order. */
static void
follow_flows(struct launches *launches, struct sorter *by_id, struct sorter *arrivals)
{
	struct arrival arrival = {0};
	bool is_open = false;
	struct sort_key key;
	struct link_end end;

	for (const struct link_end *flow; (flow = next_end(&launches->flows));)
		sort_by_id(by_id, flow, false);
	for (uint64_t id = 0; take_sorted(by_id, &key, &end, sizeof end); id = end.id) {
		is_open &= end.id == id;
		arrival.track = end.site.track;
		arrival.binds_next = end.flow.binds_next;
		if (end.flow.kind == EV_FLOW_START)
			arrival.origin = end.site;
		else if (is_open)
			sorter_add_bytes(arrivals, sort_key_of_time(whole_time(end.site.start), 0),
			    STR_OF(arrival));
		is_open =
		    end.flow.kind == EV_FLOW_START || (is_open && end.flow.kind == EV_FLOW_STEP);
	}
}

static size_t
track_group(const struct ev_track *track)
{
	return 2 * track->index;
}

static size_t
device_group(const struct ev_track *track)
{
	return 2 * track->process->index + 1;
}

/* A TPU's flows lead to its modules, whose ops are on another track. */
static void
bind_arrivals(struct join *join, struct sorter *arrivals)
{
	struct launches *launches = join->launches;
	struct interval slice;
	struct arrival arrival;

	while (intervals_take(&join->unlinked, &slice))
		intervals_file(&join->unlinked, slice.track, &slice);
	for (struct sort_key key; take_sorted(arrivals, &key, &arrival, sizeof arrival);) {
		ev_time time = time_of_sort_key(key);
		size_t track = arrival.track;
		const struct interval *bound = arrival.binds_next
		    ? intervals_after(&join->unlinked, track, time - 1)
		    : intervals_around(&join->unlinked, track, time, time, track);

		if (!bound)
			continue;
		intervals_add(&launches->reached, bound, STR_OF(arrival.origin), launches->found);
		count_launch(launches, arrival.track);
	}
	while (intervals_take(&launches->reached, &slice)) {
		const struct ev_track *track = track_at(launches, slice.track);

		intervals_file(&launches->reached, track_group(track), &slice);
		if (text_equal(track->home->naming.name, TEXT("XLA Modules")))
			intervals_file(&launches->reached, device_group(track), &slice);
	}
}

static void
join_flows(struct join *join)
{
	struct launches *launches = join->launches;
	struct sorter *by_id = sorter_open(launches->budget, join->calls.diag);
	struct sorter *arrivals = sorter_open(launches->budget, join->calls.diag);

	if (by_id && arrivals)
		follow_flows(launches, by_id, arrivals);
	sorter_close(by_id);
	if (by_id && arrivals)
		bind_arrivals(join, arrivals);
	sorter_close(arrivals);
}

static void
join_all(struct job *job)
{
	struct launches *launches = OWNER_OF(job, struct launches, job);
	struct diag *diag = launches->diag;
	struct join join = {
	    launches, sorter_open(launches->budget / 4, diag), buf_new(diag), buf_new(diag)};

	if (intervals_open(&join.unlinked, launches->budget, diag) && join.by_id)
		join_correlations(&join);
	sorter_close(join.by_id);

	/* PyTorch's flows repeat its correlation ids, so they are seldom worth sorting. */
	if (!diag->stopped && (join.needs_flows || !launches->found))
		join_flows(&join);
	spill_queue_free(&launches->flows);
	intervals_free(&join.unlinked);
	buf_free(&join.calls);
	buf_free(&join.early);
}

void
launches_start_join(struct launches *launches)
{
	launches->job.run = join_all;
	job_start(launches->run_diag, &launches->job);
}

void
launches_await_join(struct launches *launches)
{
	job_wait(launches->run_diag, &launches->job);
	diag_take_failure(launches->run_diag, launches->diag);
}

static bool
find_in_reached(
    struct launches *launches, size_t group, const struct site *slice, struct site *launch)
{
	const struct interval *found = intervals_around(
	    &launches->reached, group, slice->start, slice->end, slice->track->index);

	if (!found || (found->track == slice->track->index && found->end < slice->end))
		return false;
	launches->scratch.len = 0;
	intervals_read(&launches->reached, found, &launches->scratch);
	if (launches->scratch.len != sizeof(struct short_site))
		return false;
	*launch =
	    whole_site(*BUF_ITEMS(&launches->scratch, struct short_site), launches->layout->tracks);
	return true;
}

static enum launch_result
find_launch(
    struct launches *launches, const struct site *slice, uint64_t serial, struct site *launch)
{
	size_t process = slice->track->process->index;
	bool on_device = is_on_device(launches, slice->track->index);
	struct sort_key key;

	while (launches->next_serial < (int64_t)serial)
		launches->next_serial =
		    take_sorted(launches->by_serial, &key, &launches->next, sizeof launches->next)
		    ? key.major
		    : INT64_MAX;
	if (launches->next_serial == (int64_t)serial) {
		*launch = whole_site(launches->next, launches->layout->tracks);
		return LAUNCH_FOUND;
	}
	if (find_in_reached(launches, track_group(slice->track), slice, launch) ||
	    (on_device && find_in_reached(launches, device_group(slice->track), slice, launch)))
		return LAUNCH_FOUND;
	return on_device && process < launches->has_launches.len &&
		BUF_ITEMS(&launches->has_launches, bool)[process]
	    ? LAUNCH_MISSING
	    : LAUNCH_NONE;
}

enum launch_result
launches_search(
    struct launches *launches, const struct site *slice, uint64_t serial, struct site *launch)
{
	enum launch_result result = find_launch(launches, slice, serial, launch);

	if (launches->diag->stopped)
		diag_take_failure(launches->run_diag, launches->diag);
	return result;
}
