/*
 * Flows as Perfetto's legacy flow events, which bind to the innermost open slice of their track.
 * Its newer flow ids can only sit on a begin or an end, and a launch is in the middle of a slice.
 */
#include "ev/fields.h"
#include "format/pftrace/write/track_order.h"

/* A flow that the tracker has no room for gets a hash of its id, with this bit set. */
#define HASHED ((uint64_t)1 << 63)

/* Perfetto never frees a number, and it drops a step with no start, from which ev leads on. */
static uint64_t
number_of(struct pf_track_order *order, struct str id, enum ev_kind *kind)
{
	bool starts;
	uint64_t *open = open_flows_find(&order->open, id, *kind, &starts);

	if (starts)
		*kind = EV_FLOW_START;
	if (!open)
		return stable_hash(id, 0) | HASHED;
	if (starts)
		*open = ++order->last_flow;

	uint64_t number = *open;
	if (*kind == EV_FLOW_FINISH)
		table_remove(&order->open.by_id, open);
	return number;
}

/* Perfetto joins flows by name and category too, so their own go into an argument. */
static void
add_own_annotation(struct pf_track_order *order, const struct ev *ev, bool is_moved)
{
	char kind[SCAN_SLACK] = {(char)ev->kind};

	order->fields.len = 0;
	ev_add_attr(&order->fields, TEXT("kind"), (struct text){kind, 1});
	ev_add_attr(&order->fields, TEXT("name"), ev->name);
	if (is_moved)
		ev_add_attr_int(&order->fields, TEXT("time"), ev_round_ns(ev->time));
	text_add(&order->fields, ev->fields);
	pf_add_text(order->writer, &order->part, TEXT_KEY, TEXT(OWN_FLOW));
	pf_add_fields(order->writer, &order->part, ANNOTATION_ENTRY, text_in(&order->fields));
	pb_move(&order->event, EVENT_ANNOTATION, &order->part);
}

struct str
pf_describe_flow(struct pf_track_order *order, const struct ev *ev, bool is_moved)
{
	enum ev_kind kind = ev->kind;
	uint64_t number = number_of(order, text_str(ev_find_attr(ev->fields, TEXT("@id"))), &kind);

	order->event.len = 0;
	pf_add_text(order->writer, &order->event, TEXT_EVENT_NAME, TEXT("flow"));
	pf_add_text(order->writer, &order->event, TEXT_CATEGORY, TEXT(OWN_CARRIER));
	pb_add_number(&order->part, LEGACY_PHASE, kind);
	pb_add_number(&order->part, LEGACY_ID, number);
	if (kind == EV_FLOW_FINISH)
		pb_add_number(&order->part, LEGACY_BINDS_ENCLOSING, true);
	pb_move(&order->event, EVENT_LEGACY, &order->part);
	add_own_annotation(order, ev, is_moved);
	return buf_str(&order->event);
}
