#include "format/pftrace/read/flow_uses.h"

#include "ev/fields.h"
#include "ev/store.h"

/* A use of an id is this, and then its packed event. */
struct use {
	int64_t time; /* of the event that carries it */
	int64_t better_time; /* at which it binds to the right slice */
	uint64_t id, serial;
	const struct ev_track *place;
	size_t size; /* with the event */
	uint32_t lane;
	enum pf_flow_role role;
};

struct open_slice {
	int64_t start;
	int64_t innermost_at; /* the last time at which a flow would bind to it, or PF_NO_TIME */
	size_t first_waiting; /* where its uses start among those of its track */
};

struct pf_flow_uses
pf_flow_uses_new(struct pf_replay *replay)
{
	return (struct pf_flow_uses){replay, flows_new(SHARE_SMALL, false, replay->diag),
	    buf_new(replay->diag), PF_NO_TIME, buf_new(replay->diag)};
}

static struct use
use_of(const char *record)
{
	struct use use;

	memcpy(&use, record, sizeof use);
	return use;
}

static void
add_uses(struct pf_flow_uses *flows, struct buf *to, const struct pf_track *track, struct text name,
    struct str ids, int64_t better_time)
{
	struct ev ev = {
	    .process = track->home->process->id, .track = track->home->id, .name = name};
	struct pf_flow flow;

	for (; ids.len; ids = str_after(ids, sizeof flow)) {
		memcpy(&flow, ids.ptr, sizeof flow);

		struct use use = {track->latest, better_time, flow.id, ++flows->replay->serial,
		    track->home, sizeof use + ev_packed_size(&ev), track->lane,
		    (enum pf_flow_role)flow.role};
		char *at = buf_room(to, use.size);
		if (at)
			buf_commit(to, put_packed_ev(put_bytes(at, &use, sizeof use), &ev));
	}
}

/* A legacy FLOW_IN leaves its id alive, where ev's finish frees it. */
static void
gather(struct pf_flow_uses *flows, const char *record, struct use use)
{
	static const enum flow_role roles[] = {[FLOW_OUT] = FLOW_STARTS,
	    [FLOW_THROUGH] = FLOW_STEPS,
	    [FLOW_LISTED] = FLOW_STEPS,
	    [FLOW_TERMINATING] = FLOW_FINISHES,
	    [FLOW_IN] = FLOW_BRANCHES};
	char *to = flows_add(&flows->uses,
	    (struct flow_point){use.time * EV_NS, use.id, 0, roles[use.role], use.serial},
	    use.size);

	if (to)
		put_bytes(
		    put_bytes(to, &use, sizeof use), record + sizeof use, use.size - sizeof use);
}

/* Moves the uses from an offset on to the tracker. With PF_NO_TIME they keep their better time. */
static void
release(struct pf_flow_uses *flows, struct buf *uses, size_t from, int64_t better_time)
{
	for (size_t at = from; at < uses->len;) {
		struct use use = use_of(uses->data + at);

		if (better_time != PF_NO_TIME)
			use.better_time = better_time;
		gather(flows, uses->data + at, use);
		at += use.size;
	}
	uses->len = from;
}

/* A use on an end can stay there, unless a slice began at that same time. */
static void
release_ended(struct pf_flow_uses *flows)
{
	for (size_t at = 0; at < flows->ended.len;) {
		struct use use = use_of(flows->ended.data + at);
		const struct pf_place *place =
		    pf_place_of(&flows->replay->tracks->places, use.place);

		if (place && place->latest_begin != use.time)
			use.better_time = use.time;
		gather(flows, flows->ended.data + at, use);
		at += use.size;
	}
	flows->ended.len = 0;
}

/* Between a track's last event and one at `time`, its innermost slice had the track to itself. */
static void
advance(struct pf_flow_uses *flows, struct pf_track *track, int64_t time)
{
	struct open_slice *top = BUF_LAST(&track->open, struct open_slice);

	if (top->start == track->latest && track->latest_whole != track->latest) {
		top->innermost_at = track->latest;
		release(flows, &track->waiting_flows, top->first_waiting, PF_NO_TIME);
	}
	if (time - 1 > track->latest) {
		top->innermost_at = time - 1;
		release(flows, &track->waiting_flows, top->first_waiting, track->latest + 1);
	}
}

static void
take_end(struct pf_flow_uses *flows, struct pf_track *track, struct text name, struct str ids)
{
	struct open_slice slice = *BUF_LAST(&track->open, struct open_slice);
	int64_t time = track->latest;
	int64_t better_time = slice.innermost_at == PF_NO_TIME ? time : slice.innermost_at;
	bool follows_child = track->latest_end == time;

	BUF_POP(&track->open, struct open_slice);
	add_uses(flows, follows_child ? &track->waiting_flows : &flows->ended, track, name, ids,
	    better_time);
	release(flows, &track->waiting_flows, slice.first_waiting, PF_NO_TIME);
	track->latest_end = time;
	if (slice.start == time)
		track->latest_whole = time;
}

void
pf_flow_uses_take(struct pf_flow_uses *flows, struct pf_track *track, const struct ev *ev,
    int64_t time, struct str ids)
{
	bool begins = ev->kind == EV_BEGIN || ev->kind == EV_SLICE;
	struct pf_place *place;

	if (time != flows->now && flows->ended.len)
		release_ended(flows);
	flows->now = time;
	if (time != track->latest && track->open.len)
		advance(flows, track, time);
	track->latest = time;
	if (begins && (place = pf_place_of(&flows->replay->tracks->places, track->home)))
		place->latest_begin = time;
	if (ev->kind == EV_SLICE)
		track->latest_whole = time;
	if (ev->kind == EV_END) {
		take_end(flows, track, ev->name, ids);
	} else if (ev->kind == EV_BEGIN) {
		struct open_slice slice = {time, PF_NO_TIME, track->waiting_flows.len};

		BUF_PUSH(&track->open, slice);
		add_uses(flows, &track->waiting_flows, track, ev->name, ids, time);
	} else if (ids.len) {
		add_uses(flows, &flows->scratch, track, ev->name, ids, time);
		release(flows, &flows->scratch, 0, PF_NO_TIME);
	}
}

static void
give(struct pf_replay *replay, enum ev_kind kind, const struct flow_point *point, uint64_t branch)
{
	struct ev ev = {.time = point->time};

	ev_unpack(str_after(point->data, sizeof(struct use)), &ev);
	ev.kind = kind;
	replay->fields.len = 0;
	ev_add_attr_uint(&replay->fields, TEXT("id"), point->id);
	flow_add_branch(&replay->fields, branch);
	pf_give(replay, &ev, use_of(point->data.ptr).lane, point->serial);
}

static void
join(struct pf_flow_uses *flows, const struct flow_point *point)
{
	if (use_of(point->data.ptr).role == FLOW_THROUGH && !flows_source(&flows->uses, point)) {
		diag_skip(flows->replay->diag, "pftrace.lone_flow_steps", 1,
		    "a step of a legacy flow has no start; dropped it");
		return;
	}

	struct flow_arrow arrow = flows_follow(&flows->uses, point);
	enum ev_kind kind = arrow.from ? EV_FLOW_STEP : EV_FLOW_START;
	if (point->role == FLOW_FINISHES || point->role == FLOW_BRANCHES)
		kind = EV_FLOW_FINISH;
	if (arrow.from && arrow.repeats_start)
		give(flows->replay, EV_FLOW_START, arrow.from, arrow.branch);
	give(flows->replay, kind, point, arrow.branch);
}

/* A use moves to its better time only if it then stays in order with its neighbours. */
static void
join_all(struct pf_flow_uses *flows)
{
	struct flow_point next;
	ev_time earliest = EV_TIME_MIN;

	for (bool more = flows_take(&flows->uses, &next); more;) {
		struct flow_point point = next;
		ev_time better_time = use_of(point.data.ptr).better_time * EV_NS;

		flows->scratch.len = 0;
		buf_add(&flows->scratch, point.data);
		point.data = buf_str(&flows->scratch);
		more = flows_take(&flows->uses, &next);
		if (flows->replay->diag->stopped)
			return;

		bool goes_on = more && next.id == point.id;
		if (better_time >= earliest && (!goes_on || better_time <= next.time))
			point.time = better_time;
		else
			diag_note(flows->replay->diag, "pftrace.ambiguous_flows",
			    "a flow is at a time that two slices share, and may bind to the wrong "
			    "one");
		earliest = goes_on ? point.time : EV_TIME_MIN;
		join(flows, &point);
	}
}

void
pf_flow_uses_finish(struct pf_flow_uses *flows)
{
	const struct table *tracks = &flows->replay->tracks->all;

	release_ended(flows);
	for (size_t i = 0; i < table_count(tracks); i++)
		release(
		    flows, &((struct pf_track *)table_at(tracks, i))->waiting_flows, 0, PF_NO_TIME);
	join_all(flows);
	flows_free(&flows->uses);
	buf_free(&flows->ended);
	buf_free(&flows->scratch);
}
