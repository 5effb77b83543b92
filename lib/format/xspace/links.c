/* XSpace's links as flows: from producers to consumers, and from launches to kernels. */
#include "ev/fields.h"
#include "format/xspace/line.h"

/* A launch has the scope 1, and each type of context an even one. */
enum { LAUNCH_SCOPE = 1, SCOPED_TYPES = 1 << (FLOW_SCOPE_BITS - 1) };

static void
add_end(struct flows *flows, uint64_t id, uint32_t scope, bool consumes, struct xlink_end end)
{
	char *to = flows_add(flows,
	    (struct flow_point){end.time, id, scope, consumes ? FLOW_BRANCHES : FLOW_STARTS},
	    sizeof end);

	if (to)
		memcpy(to, &end, sizeof end);
}

/* XLA has some twenty types. What a scope cannot hold of a larger number is mixed into the id. */
static void
add_context(struct flows *flows, uint64_t id, uint64_t type, bool consumes, struct xlink_end end)
{
	add_end(flows, id + type / SCOPED_TYPES * 0x9e3779b97f4a7c15, type % SCOPED_TYPES * 2,
	    consumes, end);
}

void
xlinks_add(struct flows *flows, const struct xlinks *links, bool on_device, struct xlink_end end)
{
	const uint64_t *values = links->values;

	if (xlinks_have(links, XROLE_PRODUCER_TYPE) && xlinks_have(links, XROLE_PRODUCER_ID))
		add_context(
		    flows, values[XROLE_PRODUCER_ID], values[XROLE_PRODUCER_TYPE], false, end);
	if (xlinks_have(links, XROLE_CONSUMER_TYPE) && xlinks_have(links, XROLE_CONSUMER_ID))
		add_context(
		    flows, values[XROLE_CONSUMER_ID], values[XROLE_CONSUMER_TYPE], true, end);
	if (xlinks_have(links, XROLE_CORRELATION_ID))
		add_end(flows, values[XROLE_CORRELATION_ID], LAUNCH_SCOPE, on_device, end);
}

struct emitter {
	struct ev_sink *sink;
	struct buf fields;
	uint64_t count;
};

static void
emit_flow(struct emitter *emitter, const struct flow_point *producer, const char *consumer)
{
	const char *ends[] = {producer->data.ptr, consumer};
	struct ev_digits digits[2];
	struct xlink_end end;

	emitter->fields.len = 0;
	ev_add_attr_uint(&emitter->fields, TEXT("id"), ++emitter->count);
	for (size_t i = 0; i < COUNT_OF(ends); i++) {
		memcpy(&end, ends[i], sizeof end);

		struct ev ev = ev_new(i ? EV_FLOW_FINISH : EV_FLOW_START,
		    ev_id(&digits[0], end.pid), ev_id(&digits[1], end.tid),
		    producer->scope == LAUNCH_SCOPE ? TEXT("launch") : TEXT("context"));
		ev.time = end.time;
		ev.fields = text_in(&emitter->fields);
		ev_put(emitter->sink, &ev);
	}
}

void
xlinks_emit(struct flows *flows, struct ev_sink *sink, struct diag *diag)
{
	struct emitter emitter = {sink, buf_new(diag), 0};
	struct buf early = buf_new(diag); /* of xlink_end: consumers that await a producer */
	struct flow_point last = {0};
	uint64_t consumers = 0;

	for (struct flow_point point; flows_take(flows, &point); last = point) {
		const struct flow_point *producer = flows_follow(flows, &point).from;

		if (point.id != last.id || point.scope != last.scope)
			early.len = 0;
		consumers += point.role == FLOW_BRANCHES;
		if (point.role == FLOW_STARTS) {
			for (size_t at = 0; at < early.len; at += sizeof(struct xlink_end))
				emit_flow(&emitter, &point, early.data + at);
			early.len = 0;
		} else if (producer) {
			emit_flow(&emitter, producer, point.data.ptr);
		} else if (BUF_COUNT(&early, struct xlink_end) < FLOWS_MOST_OPEN) {
			buf_add(&early, point.data);
		}
	}
	diag_count(diag, "xplane.lone_consumers", consumers - emitter.count);
	BUFS_FREE(&early, &emitter.fields);
}
