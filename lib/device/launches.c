/* Both joins sort their two sides by id and time, so nothing waits in memory for its other side. */
#include "device/launches.h"

#include "device/traces.h"
#include "timeline/flow_ids.h"

/* Work can seem to start before its launch, since the device's clock is another. */
#define MOST_EARLY 65536

/* A slice that may be a launch or its work. */
struct link_end {
	struct short_site site;
	uint64_t serial;
} __attribute__((packed, may_alias));

/* A record of `without_id`. */
struct slice_without_id {
	struct link_end end;
	bool is_operator;
	char name[];
} __attribute__((packed, may_alias));

/* The part of a link_end that its flow_point lacks. */
struct link_rest {
	struct short_time end;
	uint32_t track;
} __attribute__((packed, may_alias));

/* The data of a flow's point. */
struct binding {
	uint32_t track;
	bool binds_next;
} __attribute__((packed, may_alias));

struct arrival {
	struct short_site origin;
	struct binding binding;
} __attribute__((packed, may_alias));

struct packed_launch {
	struct short_site site;
	bool has_operator;
	char operator_name[];
} __attribute__((packed, may_alias));

struct call {
	uint64_t id;
	struct short_site site;
};

struct join {
	struct launches *launches;
	uint64_t id; /* in hand */
	struct buf calls; /* of struct call: the latest in each input */
	struct buf tied; /* of link_end: work that may yet have a call at its own time */
	struct buf early; /* of link_end: work that can only have a later call */
	struct intervals unlinked; /* slices that a flow may lead to, grouped by track */
	bool needs_flows;
};

static void join_all(struct queue_job *job);

/* `marks` is an array of bool. */
static void
mark(struct buf *marks, size_t index)
{
	bool *slot = BUF_SLOT(marks, bool, index);

	if (slot)
		*slot = true;
}

static bool
is_marked(const struct buf *marks, size_t index)
{
	return index < BUF_COUNT(marks, bool) && BUF_ITEMS(marks, bool)[index];
}

bool
launches_open(struct launches *launches, const struct layout *layout, struct diag *run_diag)
{
	static const struct queue_steps steps = {
	    sizeof(struct queue_job), .work = join_all, .is_long = true};

	*launches = (struct launches){.layout = layout, .next_serial = -1};
	queue_open(&launches->queue, &steps, launches, 1, run_diag);

	struct queue_job *job = queue_next(&launches->queue);
	if (!job)
		return false;

	struct diag *diag = launches->diag = &job->diag;
	launches->correlated = flows_new(SHARE_SMALL, false, diag);
	launches->without_id = spool_new(diag);
	launches->flows = flows_new(SHARE_SMALL, true, diag);
	launches->has_launches = launches->has_arrivals = launches->has_departures = buf_new(diag);
	launches->scratch = launches->name = buf_new(diag);

	bool is_open = (launches->by_serial = sorter_open(SHARE_SMALL, diag)) &&
	    intervals_open(&launches->operators, SHARE_MEDIUM, diag) &&
	    intervals_open(&launches->reached, SHARE_SMALL, diag);
	diag_take_failure(run_diag, diag);
	return is_open;
}

/* Closing scratch files takes a while, so a job does it once nobody waits for the join. */
static void
free_what_was_joined(struct launches *launches)
{
	flows_free(&launches->correlated);
	spool_free(&launches->without_id);
	flows_free(&launches->flows);
	intervals_free(&launches->operators);
	sorter_close(launches->by_time);
	launches->by_time = NULL;
}

void
launches_free(struct launches *launches)
{
	if (!launches->diag)
		return;
	queue_drain(&launches->queue);
	free_what_was_joined(launches);
	sorter_close(launches->by_serial);
	intervals_free(&launches->reached);
	BUFS_FREE(&launches->has_launches, &launches->has_arrivals, &launches->has_departures,
	    &launches->scratch, &launches->name);
	queue_close(&launches->queue);
}

static void
add_operator(struct launches *launches, const struct site *site, struct str name, uint64_t serial)
{
	intervals_add(&launches->operators,
	    &(struct interval){site->start, site->end, .track = site->track->home->index}, name,
	    serial);
}

/* An operator among the slices without an id is sorted only if its track launches something. */
static inline void
add_slice(struct launches *launches, const struct site *site, const struct slice_facts *facts,
    const struct text *operator_name, uint64_t serial)
{
	struct text name = operator_name ? *operator_name : TEXT("");

	if (facts->correlation) {
		struct link_rest *rest = (struct link_rest *)flows_add(&launches->correlated,
		    (struct flow_point){site->start, facts->correlation, .serial = serial},
		    sizeof *rest);

		if (rest)
			*rest = (struct link_rest){shorten_time(site->end), site->track->index};
	} else if (may_be_work(facts->role) || launches->follows_any_flow) {
		struct slice_without_id *slice = (struct slice_without_id *)spool_add_record(
		    &launches->without_id, sizeof *slice + name.len);

		if (slice) {
			*slice =
			    (struct slice_without_id){{shorten_site(site), serial}, operator_name};
			put_text(slice->name, name);
		}
		return;
	}
	if (operator_name)
		add_operator(launches, site, text_str(name), serial);
}

void
launches_add_slice(struct launches *launches, const struct site *site,
    const struct slice_facts *facts, uint64_t serial)
{
	add_slice(launches, site, facts, NULL, serial);
}

void
launches_add_operator(struct launches *launches, const struct site *site,
    const struct slice_facts *facts, struct text name, uint64_t serial)
{
	if (!launches->by_time)
		launches->by_time = sorter_open(SHARE_SMALL, launches->diag);
	add_slice(launches, site, facts, &name, serial);
}

/* Each step has the flow's start for its launch, so it is taken for a branch. */
void
launches_add_flow(struct launches *launches, const struct ev_track *track, const struct ev *flow,
    const struct flow_facts *facts)
{
	struct text suffix = trace_suffix(track->process->id);
	uint64_t salt = suffix.len ? stable_hash(text_str(suffix), 0) : 0;
	struct binding *binding = (struct binding *)flows_add(&launches->flows,
	    (struct flow_point){flow->time, flow_id_value(facts->id) + salt, 0,
		flow->kind == EV_FLOW_STEP ? FLOW_BRANCHES : flow_role_of(flow->kind),
		launches->flow_points++},
	    sizeof *binding);

	if (binding)
		*binding = (struct binding){track->index, facts->binds_next};
	mark(&launches->has_departures, track->home->index);
	if (flow->kind != EV_FLOW_START) {
		mark(&launches->has_arrivals, track->index);
		launches->binds_next |= facts->binds_next;
	}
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
	if (is_on_device(launches, track))
		mark(&launches->has_launches, track_at(launches, track)->process->index);
	launches->found++;
}

static inline void
unpack_launch(const struct launches *launches, struct str bytes, struct launch *launch)
{
	const struct packed_launch *packed = (const struct packed_launch *)bytes.ptr;

	launch->site = whole_site(packed->site, launches->layout->tracks);
	launch->operator_name = (struct text){
	    packed->has_operator ? packed->operator_name : NULL, bytes.len - sizeof *packed};
}

/* `reached` is the short_site of the slice that a flow leads to, or else is empty. */
static void
keep_launch(
    struct launches *launches, const struct launch *launch, uint64_t serial, struct str reached)
{
	size_t size = sizeof(struct packed_launch) + launch->operator_name.len;
	char *to = reached.len
	    ? buf_room(&launches->scratch, size)
	    : sorter_add(launches->by_serial, (struct sort_key){(int64_t)serial}, size);

	if (!to)
		return;

	struct packed_launch *packed = (struct packed_launch *)to;
	packed->site = shorten_site(&launch->site);
	packed->has_operator = launch->operator_name.ptr != NULL;
	if (packed->has_operator)
		put_text(packed->operator_name, launch->operator_name);
	if (!reached.len)
		return;

	const struct short_site *slice = (const struct short_site *)reached.ptr;
	intervals_add(&launches->reached,
	    &(struct interval){
		whole_time(slice->start), whole_time(slice->end), .track = slice->track},
	    (struct str){to, size}, serial);
}

/* The same for a launch whose operator is not yet known. */
static inline void
add_launch(struct launches *launches, struct short_site site, uint64_t serial, struct str reached)
{
	if (!launches->by_time) {
		keep_launch(launches, &(struct launch){whole_site(site, launches->layout->tracks)},
		    serial, reached);
		return;
	}

	uint32_t track = site.track;
	char *to = sorter_add(launches->by_time,
	    interval_key(whole_time(site.start), whole_time(site.end), serial),
	    sizeof track + reached.len);
	if (to)
		put_bytes(put_bytes(to, &track, sizeof track), reached.ptr, reached.len);
}

static void
leave_to_flows(struct join *join, const struct link_end *slice)
{
	struct interval interval = {
	    whole_time(slice->site.start), whole_time(slice->site.end), .track = slice->site.track};

	if (is_marked(&join->launches->has_arrivals, interval.track))
		intervals_add(&join->unlinked, &interval, STR(""), slice->serial);
}

static struct call *
call_for(struct join *join, const struct link_end *end)
{
	return BUF_SLOT(&join->calls, struct call,
	    layout_of(join->launches->layout, track_at(join->launches, end->site.track)->process)
		->input);
}

static bool
link_to_call(struct join *join, const struct link_end *work)
{
	const struct call *call = call_for(join, work);

	if (!call || call->id != join->id)
		return false;
	add_launch(join->launches, call->site, work->serial, STR(""));
	count_launch(join->launches, work->site.track);
	return true;
}

/* Empties a list of work. What has no call yet goes on to `later`, if there is one. */
static inline void
link_work(struct join *join, struct buf *list, struct buf *later)
{
	BUF_EACH (const struct link_end, work, list) {
		if (link_to_call(join, work))
			continue;
		if (later)
			BUF_PUSH(later, *work);
		else
			leave_to_flows(join, work);
	}
	list->len = 0;
}

static inline bool
is_full(const struct buf *list)
{
	return BUF_COUNT(list, struct link_end) >= MOST_EARLY;
}

/* Work has the latest call with its id that starts by its own time, or else a later one. */
static void
join_correlations(struct join *join)
{
	struct launches *launches = join->launches;
	ev_time time = 0;
	struct call *call;

	for (struct flow_point point; flows_take(&launches->correlated, &point);) {
		const struct link_rest *rest = (const struct link_rest *)point.data.ptr;
		struct link_end slice = {
		    {shorten_time(point.time), rest->end, rest->track}, point.serial};

		if (point.id != join->id || point.time != time || is_full(&join->tied))
			link_work(join, &join->tied, &join->early);
		if (point.id != join->id || is_full(&join->early))
			link_work(join, &join->early, NULL);
		join->id = point.id;
		time = point.time;
		if (is_on_device(launches, slice.site.track)) {
			BUF_PUSH(&join->tied, slice);
			continue;
		}
		if ((call = call_for(join, &slice)))
			*call = (struct call){point.id, slice.site};
		mark(&launches->has_departures, track_at(launches, slice.site.track)->home->index);
		if (launches->follows_any_flow) {
			leave_to_flows(join, &slice);
			join->needs_flows = true;
		}
	}
	link_work(join, &join->tied, &join->early);
	link_work(join, &join->early, NULL);
}

static void
take_slices_without_id(struct join *join)
{
	struct launches *launches = join->launches;

	for (struct str record; spool_next_record(&launches->without_id, &record);) {
		const struct slice_without_id *slice = (const struct slice_without_id *)record.ptr;
		struct site site = whole_site(slice->end.site, launches->layout->tracks);

		if (slice->is_operator &&
		    is_marked(&launches->has_departures, site.track->home->index))
			add_operator(
			    launches, &site, str_after(record, sizeof *slice), slice->end.serial);
		if (launches->follows_any_flow || layout_on_device(launches->layout, site.track)) {
			leave_to_flows(join, &slice->end);
			join->needs_flows = true;
		}
	}
}

/* Fills a sorter with each step and finish of a flow, in time order. */
static void
follow_flows(struct flows *flows, struct sorter *arrivals)
{
	for (struct flow_point point; flows_take(flows, &point);) {
		const struct flow_point *start = flows_follow(flows, &point).from;

		if (!start)
			continue;

		struct short_time time = shorten_time(start->time);
		struct arrival arrival = {
		    {time, time, ((const struct binding *)start->data.ptr)->track},
		    *(const struct binding *)point.data.ptr};
		sorter_add_bytes(arrivals, sort_key_of_time(point.time, 0), STR_OF(arrival));
	}
	flows_free(flows);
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

static void
join_flows(struct join *join)
{
	struct launches *launches = join->launches;
	struct sorter *arrivals = sorter_open(SHARE_SMALL, launches->diag);
	struct sort_key key;

	if (!arrivals)
		return;
	follow_flows(&launches->flows, arrivals);
	for (struct interval slice;
	     launches->binds_next && intervals_take(&join->unlinked, &slice);)
		intervals_file(&join->unlinked, slice.track, &slice);
	for (struct str record; sorter_next(arrivals, &key, &record);) {
		const struct arrival *arrival = (const struct arrival *)record.ptr;
		ev_time time = time_of_sort_key(key);
		size_t track = arrival->binding.track;
		const struct interval *bound = !launches->binds_next
		    ? intervals_sweep(&join->unlinked, time, time, arrival->binding.track)
		    : arrival->binding.binds_next
		    ? intervals_after(&join->unlinked, track, time - 1)
		    : intervals_around(&join->unlinked, track, time, time, track);

		if (!bound)
			continue;

		struct short_site reached = {
		    shorten_time(bound->start), shorten_time(bound->end), bound->track};
		add_launch(launches, arrival->origin, launches->found, STR_OF(reached));
		count_launch(launches, track);
	}
	sorter_close(arrivals);
}

static void
add_operators(struct launches *launches)
{
	struct sort_key key;

	for (struct str record;
	     launches->by_time && sorter_next(launches->by_time, &key, &record);) {
		struct event_place place = event_place_of(key);
		struct launch launch = {{place.time, place.time + place.duration,
		    track_at(launches, load_u32(record.ptr))}};
		uint32_t home = launch.site.track->home->index;
		const struct interval *around = is_on_device(launches, home)
		    ? NULL
		    : intervals_sweep(
			  &launches->operators, launch.site.start, launch.site.end, home);

		if (around) {
			launches->name.len = 0;
			intervals_read(&launches->operators, around, &launches->name);
			launch.operator_name =
			    launches->name.len ? text_in(&launches->name) : TEXT("");
		}
		keep_launch(launches, &launch, place.serial, str_after(record, sizeof(uint32_t)));
	}
}

/* A TPU's flows lead to its modules, whose ops are on another track. */
static void
file_reached(struct launches *launches)
{
	for (struct interval slice; intervals_take(&launches->reached, &slice);) {
		const struct ev_track *track = track_at(launches, slice.track);

		intervals_file(&launches->reached, track_group(track), &slice);
		if (text_equal(track->home->naming.name, TEXT("XLA Modules")))
			intervals_file(&launches->reached, device_group(track), &slice);
	}
}

static void
join_all(struct queue_job *job)
{
	struct launches *launches = job->owner;
	struct diag *diag = launches->diag;
	struct join join = {launches, 0, buf_new(diag), buf_new(diag), buf_new(diag)};

	if (launches->is_joined) {
		free_what_was_joined(launches);
		return;
	}
	if (intervals_open(&join.unlinked, SHARE_SMALL, diag)) {
		join_correlations(&join);
		take_slices_without_id(&join);
	}

	/* PyTorch's flows repeat its correlation ids, so they are seldom worth sorting. */
	if (!diag->stopped && (join.needs_flows || !launches->found))
		join_flows(&join);
	intervals_free(&join.unlinked);
	BUFS_FREE(&join.calls, &join.tied, &join.early);
	add_operators(launches);
	file_reached(launches);
}

void
launches_start_join(struct launches *launches)
{
	queue_start(&launches->queue);
}

void
launches_await_join(struct launches *launches)
{
	if (launches->is_joined)
		return;
	queue_drain(&launches->queue);
	launches->is_joined = true;
	if (queue_next(&launches->queue))
		queue_start(&launches->queue);
}

static bool
find_in_reached(
    struct launches *launches, size_t group, const struct site *slice, struct launch *launch)
{
	const struct interval *found = intervals_around(
	    &launches->reached, group, slice->start, slice->end, slice->track->index);

	if (!found || (found->track == slice->track->index && found->end < slice->end))
		return false;
	launches->scratch.len = 0;
	intervals_read(&launches->reached, found, &launches->scratch);
	if (launches->scratch.len < sizeof(struct packed_launch))
		return false;
	unpack_launch(launches, buf_str(&launches->scratch), launch);
	return true;
}

static enum launch_result
find_launch(
    struct launches *launches, const struct site *slice, uint64_t serial, struct launch *launch)
{
	size_t process = slice->track->process->index;
	bool on_device = is_on_device(launches, slice->track->index);
	struct sort_key key;

	while (launches->next_serial < (int64_t)serial)
		launches->next_serial =
		    sorter_next(launches->by_serial, &key, &launches->next) ? key.major : INT64_MAX;
	if (launches->next_serial == (int64_t)serial) {
		unpack_launch(launches, launches->next, launch);
		return LAUNCH_FOUND;
	}
	if (find_in_reached(launches, track_group(slice->track), slice, launch) ||
	    (on_device && find_in_reached(launches, device_group(slice->track), slice, launch)))
		return LAUNCH_FOUND;
	return on_device && is_marked(&launches->has_launches, process) ? LAUNCH_MISSING
									: LAUNCH_NONE;
}

enum launch_result
launches_search(
    struct launches *launches, const struct site *slice, uint64_t serial, struct launch *launch)
{
	launches_await_join(launches);

	enum launch_result result = find_launch(launches, slice, serial, launch);
	if (launches->diag->stopped)
		diag_take_failure(launches->queue.diag, launches->diag);
	return result;
}
