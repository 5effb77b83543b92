#include "format/xspace/flows.h"

#include "ev/fields.h"

/* The low bits of a key's first minor word. Above them is the type of the link. */
enum { CONSUMES = 1, IS_LAUNCH = 2, TYPE_SHIFT = 2 };

static void
add_end(struct sorter *ends, uint64_t id, uint64_t type_and_side, struct xflow_end end)
{
	uint64_t when = (uint64_t)ev_round_ns(end.time) - (uint64_t)INT64_MIN;

	sorter_add_bytes(ends, (struct sort_key){(int64_t)id, {type_and_side, when}}, STR_OF(end));
}

void
xflows_add(struct sorter *ends, const struct xlinks *links, bool on_device, struct xflow_end end)
{
	const uint64_t *values = links->values;

	if (xlinks_have(links, XROLE_PRODUCER_TYPE) && xlinks_have(links, XROLE_PRODUCER_ID))
		add_end(ends, values[XROLE_PRODUCER_ID], values[XROLE_PRODUCER_TYPE] << TYPE_SHIFT,
		    end);
	if (xlinks_have(links, XROLE_CONSUMER_TYPE) && xlinks_have(links, XROLE_CONSUMER_ID))
		add_end(ends, values[XROLE_CONSUMER_ID],
		    values[XROLE_CONSUMER_TYPE] << TYPE_SHIFT | CONSUMES, end);
	if (xlinks_have(links, XROLE_CORRELATION_ID))
		add_end(ends, values[XROLE_CORRELATION_ID], IS_LAUNCH | (on_device ? CONSUMES : 0),
		    end);
}

static void
emit_end(struct ev_sink *sink, struct ev ev, enum ev_kind kind, const struct xflow_end *end)
{
	struct ev_digits digits[2];

	ev.kind = kind;
	ev.time = end->time;
	ev.process = ev_id(&digits[0], end->pid);
	ev.track = ev_id(&digits[1], end->tid);
	ev_put(sink, &ev);
}

void
xflows_emit(struct sorter *ends, struct ev_sink *sink, struct diag *diag)
{
	struct buf producers = buf_new(diag);
	struct buf fields = buf_new(diag);
	struct sort_key group = {0};
	struct sort_key key;
	uint64_t flow_count = 0;
	uint64_t orphans = 0;
	size_t chosen = 0;

	for (struct str record; sorter_next(ends, &key, &record);) {
		struct xflow_end end;

		memcpy(&end, record.ptr, sizeof end);
		if (key.major != group.major || (key.minor[0] ^ group.minor[0]) > CONSUMES)
			producers.len = chosen = 0;
		group = key;
		if (!(key.minor[0] & CONSUMES)) {
			BUF_PUSH(&producers, end);
			continue;
		}
		if (!producers.len) {
			orphans++;
			continue;
		}

		const struct xflow_end *from = BUF_ITEMS(&producers, struct xflow_end);
		while (chosen + 1 < BUF_COUNT(&producers, struct xflow_end) &&
		    from[chosen + 1].time <= end.time)
			chosen++;
		fields.len = 0;
		ev_add_attr_uint(&fields, TEXT("id"), ++flow_count);

		struct ev ev = {.name = key.minor[0] & IS_LAUNCH ? TEXT("launch") : TEXT("context"),
		    .fields = text_in(&fields)};
		emit_end(sink, ev, EV_FLOW_START, &from[chosen]);
		emit_end(sink, ev, EV_FLOW_FINISH, &end);
	}
	diag_count(diag, "xplane.lone_consumers", orphans);
	buf_free(&producers);
	buf_free(&fields);
}
