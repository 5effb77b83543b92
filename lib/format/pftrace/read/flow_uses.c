/*
 * Perfetto's events only list flow ids: whether one starts a flow depends on all that came before.
 * So the uses are gathered in the tracker, which needs no memory for the flows that never end.
 *
 * Perfetto binds a use to the slice of its event, and ev to the innermost slice at its time. Where
 * those differ, the use moves to the nearest time at which its own slice is the innermost.
 */
#include "ev/fields.h"
#include "format/pftrace/read/replay.h"

/* A use of an id is this, and then the name of its event. */
struct use {
	int64_t time; /* of the event that carries it */
	int64_t better_time; /* at which it binds to the right slice */
	uint64_t id, serial;
	const struct ev_track *place;
	size_t size; /* with the name */
	uint32_t lane;
	enum pf_flow_role role;
} __attribute__((packed, may_alias));

struct open_slice {
	int64_t start;
	int64_t innermost_at; /* the last time at which a flow would bind to it, or PF_NO_TIME */
	size_t first_waiting; /* where its uses start among those of its track */
};

static void
add_uses(struct pf_replay *replay, struct buf *to, const struct pf_track *track, struct text name,
    struct str ids, int64_t better_time)
{
	for (; ids.len; ids = str_after(ids, sizeof(struct pf_flow))) {
		const struct pf_flow *flow = (const struct pf_flow *)ids.ptr;
		struct use use = {track->latest, better_time, flow->id, ++replay->serial,
		    track->home, sizeof use + name.len, track->lane, (enum pf_flow_role)flow->role};
		char *at = buf_room(to, use.size);

		if (at)
			buf_commit(to, put_text(put_bytes(at, &use, sizeof use), name));
	}
}

/* Moves the uses from an offset on to the tracker. With PF_NO_TIME they keep their better time. */
static void
release(struct pf_replay *replay, struct buf *uses, size_t from, int64_t better_time)
{
	/* A legacy FLOW_IN leaves its id alive, where ev's finish frees it. */
	static const enum flow_role roles[] = {[FLOW_OUT] = FLOW_STARTS,
	    [FLOW_THROUGH] = FLOW_STEPS,
	    [FLOW_LISTED] = FLOW_STEPS,
	    [FLOW_TERMINATING] = FLOW_FINISHES,
	    [FLOW_IN] = FLOW_BRANCHES};
	struct use *use;

	for (size_t at = from; at < uses->len; at += use->size) {
		use = (struct use *)(uses->data + at);
		if (better_time != PF_NO_TIME)
			use->better_time = better_time;

		char *to = flows_add(&replay->uses,
		    (struct flow_point){
			use->time * EV_NS, use->id, 0, roles[use->role], use->serial},
		    use->size);
		if (to)
			memcpy(to, use, use->size);
	}
	uses->len = from;
}

/* A use on an end can stay there, unless a slice began at that same time. */
static void
release_ended(struct pf_replay *replay)
{
	for (size_t at = 0; at < replay->ended.len;) {
		struct use *use = (struct use *)(replay->ended.data + at);
		const struct pf_place *place = pf_place_of(&replay->tracks->places, use->place);

		if (place && place->latest_begin != use->time)
			use->better_time = use->time;
		at += use->size;
	}
	release(replay, &replay->ended, 0, PF_NO_TIME);
}

/* Between a track's last event and one at `time`, its innermost slice had the track to itself. */
static void
advance(struct pf_replay *replay, struct pf_track *track, int64_t time)
{
	struct open_slice *top = BUF_LAST(&track->open, struct open_slice);

	if (top->start == track->latest && track->latest_whole != track->latest) {
		top->innermost_at = track->latest;
		release(replay, &track->waiting_flows, top->first_waiting, PF_NO_TIME);
	}
	if (time - 1 > track->latest) {
		top->innermost_at = time - 1;
		release(replay, &track->waiting_flows, top->first_waiting, track->latest + 1);
	}
}

static void
take_end(struct pf_replay *replay, struct pf_track *track, struct text name, struct str ids)
{
	struct open_slice slice = *BUF_LAST(&track->open, struct open_slice);
	int64_t time = track->latest;
	int64_t better_time = slice.innermost_at == PF_NO_TIME ? time : slice.innermost_at;
	bool follows_child = track->latest_end == time;

	BUF_POP(&track->open, struct open_slice);
	add_uses(replay, follows_child ? &track->waiting_flows : &replay->ended, track, name, ids,
	    better_time);
	release(replay, &track->waiting_flows, slice.first_waiting, PF_NO_TIME);
	track->latest_end = time;
	if (slice.start == time)
		track->latest_whole = time;
}

void
pf_flow_uses_take(struct pf_replay *replay, struct pf_track *track, enum ev_kind kind,
    struct text name, int64_t time, struct str ids)
{
	bool begins = kind == EV_BEGIN || kind == EV_SLICE;
	struct pf_place *place;

	if (time != replay->now && replay->ended.len)
		release_ended(replay);
	replay->now = time;
	if (time != track->latest && track->open.len)
		advance(replay, track, time);
	track->latest = time;
	if (begins && (place = pf_place_of(&replay->tracks->places, track->home)))
		place->latest_begin = time;
	if (kind == EV_SLICE)
		track->latest_whole = time;
	if (kind == EV_END) {
		take_end(replay, track, name, ids);
	} else if (kind == EV_BEGIN) {
		struct open_slice *slice = BUF_NEW(&track->open, struct open_slice);

		if (slice)
			*slice = (struct open_slice){time, PF_NO_TIME, track->waiting_flows.len};
		add_uses(replay, &track->waiting_flows, track, name, ids, time);
	} else if (ids.len) {
		add_uses(replay, &replay->scratch, track, name, ids, time);
		release(replay, &replay->scratch, 0, PF_NO_TIME);
	}
}

static const struct use *
use_of(const struct flow_point *point)
{
	return (const struct use *)point->data.ptr;
}

static void
give(struct pf_replay *replay, enum ev_kind kind, const struct flow_point *point, uint64_t branch)
{
	struct ev ev = pf_event_at(kind, use_of(point)->place, 0,
	    text_trusted(str_after(point->data, sizeof(struct use))));

	ev.time = point->time;
	replay->fields.len = 0;
	ev_add_attr_uint(&replay->fields, TEXT("id"), point->id);
	flow_add_branch(&replay->fields, branch);
	pf_give(replay, &ev, use_of(point)->lane, point->serial);
}

static void
join(struct pf_replay *replay, const struct flow_point *point)
{
	if (use_of(point)->role == FLOW_THROUGH && !flows_source(&replay->uses, point)) {
		diag_skip(replay->diag, "pftrace.lone_flow_steps", 1,
		    "a step of a legacy flow has no start; dropped it");
		return;
	}

	struct flow_arrow arrow = flows_follow(&replay->uses, point);
	enum ev_kind kind = arrow.from ? EV_FLOW_STEP : EV_FLOW_START;
	if (point->role == FLOW_FINISHES || point->role == FLOW_BRANCHES)
		kind = EV_FLOW_FINISH;
	if (arrow.from && arrow.repeats_start)
		give(replay, EV_FLOW_START, arrow.from, arrow.branch);
	give(replay, kind, point, arrow.branch);
}

/* A use moves to its better time only if it then stays in order with its neighbours. */
static void
join_all(struct pf_replay *replay)
{
	struct flow_point next;
	ev_time earliest = EV_TIME_MIN;

	for (bool more = flows_take(&replay->uses, &next); more;) {
		struct flow_point point = next;
		ev_time better_time = use_of(&point)->better_time * EV_NS;

		replay->scratch.len = 0;
		buf_add(&replay->scratch, point.data);
		point.data = buf_str(&replay->scratch);
		more = flows_take(&replay->uses, &next);
		if (replay->diag->stopped)
			return;

		bool goes_on = more && next.id == point.id;
		if (better_time >= earliest && (!goes_on || better_time <= next.time))
			point.time = better_time;
		else
			diag_note(replay->diag, "pftrace.ambiguous_flows",
			    "a flow is at a time that two slices share, and may bind to the wrong "
			    "one");
		earliest = goes_on ? point.time : EV_TIME_MIN;
		join(replay, &point);
	}
}

void
pf_flow_uses_finish(struct pf_replay *replay)
{
	const struct table *tracks = &replay->tracks->all;

	release_ended(replay);
	TABLE_EACH (struct pf_track, track, tracks)
		release(replay, &track->waiting_flows, 0, PF_NO_TIME);
	join_all(replay);
	flows_free(&replay->uses);
	buf_free(&replay->ended);
}
