#include "format/pftrace/write/queues.h"

#include "ev/fields.h"
#include "timeline/nester.h"

/* Past this, a flow with @bind=next is written at once. */
#define MOST_WAITING_BYTES (4 * MIB)

/* What waits is a run of pf_event, each followed by its fields. */
struct queue {
	struct buf edges, flows;
	uint64_t last_begin; /* a time */
	uint32_t depth;
	uint32_t waiting_begins; /* among the edges */
	bool is_set, has_flows;
};

struct pf_queues
pf_queues_new(struct pf_descriptors *descriptors, struct pf_patterns *patterns)
{
	struct buf empty = buf_new(patterns->bytes.diag);

	return (struct pf_queues){
	    descriptors, patterns, pf_flows_new(patterns->args), empty, 0, empty};
}

static struct queue *
queue_of(struct pf_queues *queues, const struct ev_track *track)
{
	struct queue *queue = BUF_SLOT(&queues->queues, struct queue, track->index);

	if (queue && !queue->is_set) {
		queue->edges = queue->flows = buf_new(queues->queues.diag);
		queue->has_flows = pf_has_flows(queues->descriptors, track);
		queue->is_set = true;
	}
	return queue;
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
first_edge(const struct queue *queue)
{
	struct str rest = buf_str(&queue->edges);
	struct pf_event first;

	return next_waiting(&rest, &first) ? first : (struct pf_event){0};
}

static void
write_edges(struct pf_queues *queues, struct queue *queue, uint32_t number)
{
	struct pf_event event;

	for (struct str rest = buf_str(&queue->edges); next_waiting(&rest, &event);)
		pf_write_event_as(queues->descriptors->writer, number, event);
	queue->edges.len = 0;
	queue->waiting_begins = 0;
}

/* They take the time and the track of the event that they bind to. */
static void
write_waiting_flows(struct pf_queues *queues, struct queue *queue, struct pf_event bound)
{
	struct pf_event flow;

	for (struct str rest = buf_str(&queue->flows); next_waiting(&rest, &flow);)
		pf_write_event(queues->descriptors->writer,
		    (struct pf_event){bound.time, bound.track, TYPE_NONE, flow.fields});
	queues->waiting_bytes -= queue->flows.len;
	queue->flows.len = 0;
}

void
pf_queue_begin(
    struct pf_queues *queues, const struct ev_track *track, struct pf_event begin, bool is_last)
{
	struct queue *queue = queue_of(queues, track);

	if (!queue)
		return;

	struct pf_event first = first_edge(queue);
	if (queue->has_flows && queue->depth && queue->last_begin == begin.time &&
	    first.type != TYPE_END) {
		add_waiting(&queue->edges, begin);
		queue->waiting_begins++;
	} else {
		if (!is_last || first.type != TYPE_END || first.time != begin.time)
			write_edges(queues, queue, PACKET_EVENT);
		pf_write_event(queues->descriptors->writer, begin);
		write_waiting_flows(queues, queue, begin);
	}
	queue->last_begin = begin.time;
	queue->depth++;
}

void
pf_queue_end(
    struct pf_queues *queues, const struct ev_track *track, struct pf_event end, bool is_unfinished)
{
	struct queue *queue = queue_of(queues, track);

	if (!queue)
		return;
	queue->depth--;
	if (!is_unfinished || first_edge(queue).type == TYPE_BEGIN)
		write_edges(queues, queue, PACKET_EVENT);
	if (is_unfinished)
		add_waiting(&queue->edges, end);
	else
		pf_write_event(queues->descriptors->writer, end);
}

/* The track of the slice that lies this deep. */
static uint64_t
uuid_at(struct pf_queues *queues, const struct ev_track *track, uint32_t depth)
{
	return pf_track_uuid(queues->descriptors, track, depth ? (depth - 1) / TIER_DEPTH : 0);
}

/* An instant for a flow that no slice encloses. */
static struct pf_event
write_carrier(
    struct pf_queues *queues, const struct ev_track *track, uint64_t time, struct text name)
{
	struct ev ev = {.name = name, .fields = TEXT("\t@cat=" OWN_CARRIER)};
	struct pf_event carrier = {time, uuid_at(queues, track, 0), TYPE_INSTANT,
	    pf_describe_event(queues->patterns, &ev)};

	pf_write_event(queues->descriptors->writer, carrier);
	return carrier;
}

static void
write_flow(struct pf_queues *queues, struct queue *queue, const struct ev_track *track,
    const struct ev *ev, uint64_t time)
{
	bool binds_next = ev_binds_next(ev);
	bool is_at_begin = queue->depth && queue->last_begin == time;
	bool waits = binds_next && !is_at_begin && queues->waiting_bytes < MOST_WAITING_BYTES;
	struct pf_event flow = {time, 0, TYPE_NONE, pf_describe_flow(&queues->flows, ev, waits)};
	uint32_t depth = queue->depth;

	if (waits) {
		queues->waiting_bytes -= queue->flows.len;
		add_waiting(&queue->flows, flow);
		queues->waiting_bytes += queue->flows.len;
		return;
	}
	if (binds_next && is_at_begin)
		depth -= queue->waiting_begins;
	else
		write_edges(queues, queue, PACKET_EVENT);
	if (!depth)
		write_carrier(queues, track, time, ev->name);
	flow.track = uuid_at(queues, track, depth);
	pf_write_event(queues->descriptors->writer, flow);
}

/*
 * To Perfetto's flows an instant stays the innermost slice until another begins, unless it is
 * ended.
 */
static void
write_as_slice(struct pf_queues *queues, struct pf_event instant)
{
	char legacy[PF_FIELD_SIZE];
	struct buf *fields = &queues->fields;

	fields->len = 0;
	pf_add_bytes(fields, EVENT_LEGACY,
	    str_between(legacy, put_number_field(legacy, LEGACY_SCOPE, OWN_INSTANT_SCOPE)));

	size_t mark_len = fields->len;
	buf_add(fields, instant.fields);
	pf_write_event(queues->descriptors->writer,
	    (struct pf_event){instant.time, instant.track, TYPE_BEGIN, buf_str(fields)});
	pf_write_event(queues->descriptors->writer,
	    (struct pf_event){instant.time, instant.track, TYPE_END, {fields->data, mark_len}});
}

void
pf_queue_point(
    struct pf_queues *queues, const struct ev_track *track, const struct ev *ev, uint64_t time)
{
	struct queue *queue = queue_of(queues, track);

	if (!queue)
		return;
	if (ev_is_flow(ev->kind)) {
		write_flow(queues, queue, track, ev, time);
		return;
	}

	struct pf_event instant = {
	    time, uuid_at(queues, track, 0), TYPE_INSTANT, pf_describe_event(queues->patterns, ev)};
	write_edges(queues, queue, PACKET_EVENT);
	if (queue->has_flows && queue->depth)
		write_as_slice(queues, instant);
	else
		pf_write_event(queues->descriptors->writer, instant);
}

void
pf_queues_finish(struct pf_queues *queues, const struct ev_tracks *tracks)
{
	for (size_t i = 0; i < BUF_COUNT(&queues->queues, struct queue); i++) {
		struct queue *queue = &BUF_ITEMS(&queues->queues, struct queue)[i];

		write_edges(queues, queue, PACKET_OWN_END);
		if (queue->flows.len)
			write_waiting_flows(queues, queue,
			    write_carrier(queues, table_at(&tracks->tracks, i),
				queues->descriptors->writer->now, TEXT("flow")));
		buf_free(&queue->edges);
		buf_free(&queue->flows);
	}
	pf_flows_free(&queues->flows);
	buf_free(&queues->queues);
	buf_free(&queues->fields);
}
