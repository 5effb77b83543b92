#include "format/pftrace/write/track_order.h"

#include "timeline/nester.h"

/* Past this, a flow with @bind=next is written at once. */
#define MOST_WAITING_BYTES (4 * MIB)

/* What waits is a run of pf_event, each followed by its fields. */
struct track_state {
	struct buf edges, flows;
	uint64_t last_begin; /* a time */
	uint32_t depth;
	uint32_t waiting_begins; /* among the edges */
	bool is_set, has_flows;
};

struct pf_track_order
pf_track_order_new(struct pf_descriptors *descriptors, struct pf_event_cache *cache)
{
	struct buf empty = buf_new(cache->bytes.diag);

	return (struct pf_track_order){cache->writer, descriptors, cache,
	    open_flows_new(sizeof(uint64_t), FLOWS_MOST_OPEN, empty.diag), 0, empty, 0, empty,
	    empty, empty};
}

static struct track_state *
state_of(struct pf_track_order *order, const struct ev_track *track)
{
	struct track_state *state = BUF_SLOT(&order->tracks, struct track_state, track->index);

	if (state && !state->is_set) {
		state->edges = state->flows = buf_new(order->tracks.diag);
		state->has_flows = pf_has_flows(order->descriptors, track);
		state->is_set = true;
	}
	return state;
}

static void
add_waiting(struct buf *waiting, struct pf_event event)
{
	BUF_PUSH(waiting, event);
	buf_add(waiting, event.fields);
}

static bool
next_waiting(struct str *rest, struct pf_event *event)
{
	if (!rest->len)
		return false;
	memcpy(event, rest->ptr, sizeof *event);
	event->fields.ptr = rest->ptr + sizeof *event;
	if (event->fields.len > rest->len - sizeof *event)
		return false;
	*rest = str_after(*rest, sizeof *event + event->fields.len);
	return true;
}

/* The edges that wait are in time order, and all of one type. That is TYPE_NONE if none waits. */
static struct pf_event
first_edge(const struct track_state *state)
{
	struct str rest = buf_str(&state->edges);
	struct pf_event first;

	return next_waiting(&rest, &first) ? first : (struct pf_event){0};
}

static void
write_edges(struct pf_track_order *order, struct track_state *state, uint32_t number)
{
	struct pf_event event;

	for (struct str rest = buf_str(&state->edges); next_waiting(&rest, &event);)
		pf_write_event_as(order->writer, number, event);
	state->edges.len = 0;
	state->waiting_begins = 0;
}

/* They take the time and the track of the event that they bind to. */
static void
write_waiting_flows(struct pf_track_order *order, struct track_state *state, struct pf_event bound)
{
	struct pf_event flow;

	for (struct str rest = buf_str(&state->flows); next_waiting(&rest, &flow);)
		pf_write_event(order->writer,
		    (struct pf_event){bound.time, bound.track, TYPE_NONE, flow.fields});
	order->waiting_bytes -= state->flows.len;
	state->flows.len = 0;
}

void
pf_order_begin(
    struct pf_track_order *order, const struct ev_track *track, struct pf_event begin, bool is_last)
{
	struct track_state *state = state_of(order, track);

	if (!state)
		return;

	struct pf_event first = first_edge(state);
	if (state->has_flows && state->depth && state->last_begin == begin.time &&
	    first.type != TYPE_END) {
		add_waiting(&state->edges, begin);
		state->waiting_begins++;
	} else {
		if (!is_last || first.type != TYPE_END || first.time != begin.time)
			write_edges(order, state, PACKET_EVENT);
		pf_write_event(order->writer, begin);
		write_waiting_flows(order, state, begin);
	}
	state->last_begin = begin.time;
	state->depth++;
}

void
pf_order_end(struct pf_track_order *order, const struct ev_track *track, struct pf_event end,
    bool is_unfinished)
{
	struct track_state *state = state_of(order, track);

	if (!state)
		return;
	state->depth--;
	if (!is_unfinished || first_edge(state).type == TYPE_BEGIN)
		write_edges(order, state, PACKET_EVENT);
	if (is_unfinished)
		add_waiting(&state->edges, end);
	else
		pf_write_event(order->writer, end);
}

/* The track of the slice that lies this deep. */
static uint64_t
uuid_at(struct pf_track_order *order, const struct ev_track *track, uint32_t depth)
{
	return pf_track_uuid(order->descriptors, track, depth ? (depth - 1) / TIER_DEPTH : 0);
}

/* An instant for a flow that no slice encloses. */
static struct pf_event
write_carrier(
    struct pf_track_order *order, const struct ev_track *track, uint64_t time, struct text name)
{
	struct ev ev = {.name = name, .fields = TEXT("\t@cat=" OWN_CARRIER)};
	struct pf_event carrier = {
	    time, uuid_at(order, track, 0), TYPE_INSTANT, pf_describe_event(order->cache, &ev)};

	pf_write_event(order->writer, carrier);
	return carrier;
}

static void
write_flow(struct pf_track_order *order, struct track_state *state, const struct ev_track *track,
    const struct ev *ev, uint64_t time)
{
	bool binds_next = ev_binds_next(ev);
	bool is_at_begin = state->depth && state->last_begin == time;
	bool waits = binds_next && !is_at_begin && order->waiting_bytes < MOST_WAITING_BYTES;
	struct pf_event flow = {time, 0, TYPE_NONE, pf_describe_flow(order, ev, waits)};
	uint32_t depth = state->depth;

	if (waits) {
		order->waiting_bytes -= state->flows.len;
		add_waiting(&state->flows, flow);
		order->waiting_bytes += state->flows.len;
		return;
	}
	if (binds_next && is_at_begin)
		depth -= state->waiting_begins;
	else
		write_edges(order, state, PACKET_EVENT);
	if (!depth)
		write_carrier(order, track, time, ev->name);
	flow.track = uuid_at(order, track, depth);
	pf_write_event(order->writer, flow);
}

/* To Perfetto's flows, an instant that is not ended stays the innermost slice. */
static void
write_as_slice(struct pf_track_order *order, struct pf_event instant)
{
	struct buf *fields = &order->fields;

	fields->len = 0;
	pb_add_number(&order->part, LEGACY_SCOPE, OWN_INSTANT_SCOPE);
	pb_move(fields, EVENT_LEGACY, &order->part);

	size_t mark_len = fields->len;
	buf_add(fields, instant.fields);
	pf_write_event(order->writer,
	    (struct pf_event){instant.time, instant.track, TYPE_BEGIN, buf_str(fields)});
	pf_write_event(order->writer,
	    (struct pf_event){instant.time, instant.track, TYPE_END, {fields->data, mark_len}});
}

void
pf_order_point(
    struct pf_track_order *order, const struct ev_track *track, const struct ev *ev, uint64_t time)
{
	struct track_state *state = state_of(order, track);

	if (!state)
		return;
	if (ev_is_flow(ev->kind)) {
		write_flow(order, state, track, ev, time);
		return;
	}

	struct pf_event instant = {
	    time, uuid_at(order, track, 0), TYPE_INSTANT, pf_describe_event(order->cache, ev)};
	write_edges(order, state, PACKET_EVENT);
	if (state->has_flows && state->depth)
		write_as_slice(order, instant);
	else
		pf_write_event(order->writer, instant);
}

void
pf_track_order_finish(struct pf_track_order *order, const struct ev_tracks *tracks)
{
	for (size_t i = 0; i < BUF_COUNT(&order->tracks, struct track_state); i++) {
		struct track_state *state = &BUF_ITEMS(&order->tracks, struct track_state)[i];

		write_edges(order, state, PACKET_OWN_END);
		if (state->flows.len)
			write_waiting_flows(order, state,
			    write_carrier(order, table_at(&tracks->tracks, i), order->writer->now,
				TEXT("flow")));
		BUFS_FREE(&state->edges, &state->flows);
	}
	table_free(&order->open.by_id);
	BUFS_FREE(&order->tracks, &order->fields, &order->part, &order->event);
}
