#include "format/pftrace/write/flow_events.h"

#include "ev/fields.h"

/* A flow that the tracker has no room for gets a hash of its id, with this bit set. */
#define HASHED ((uint64_t)1 << 63)

struct pf_flows
pf_flows_new(struct pf_args *args)
{
	struct buf empty = buf_new(args->key.diag);

	return (struct pf_flows){args,
	    open_flows_new(sizeof(uint64_t), FLOWS_MOST_OPEN, empty.diag), 0, empty, empty, empty};
}

void
pf_flows_free(struct pf_flows *flows)
{
	table_free(&flows->open.by_id);
	buf_free(&flows->fields);
	buf_free(&flows->part);
	buf_free(&flows->event);
}

/* Perfetto never frees a number, and it drops a step with no start, from which ev leads on. */
static uint64_t
number_of(struct pf_flows *flows, struct str id, enum ev_kind *kind)
{
	bool starts;
	uint64_t *open = open_flows_find(&flows->open, id, *kind, &starts);

	if (starts)
		*kind = EV_FLOW_START;
	if (!open)
		return stable_hash(id, 0) | HASHED;
	if (starts)
		*open = ++flows->last_number;

	uint64_t number = *open;
	if (*kind == EV_FLOW_FINISH)
		table_remove(&flows->open.by_id, open);
	return number;
}

/* Perfetto joins flows by name and category too, so their own go into an argument. */
static void
add_own_annotation(struct pf_flows *flows, const struct ev *ev, bool is_moved)
{
	char kind[SCAN_SLACK] = {(char)ev->kind};

	flows->fields.len = flows->part.len = 0;
	ev_add_attr(&flows->fields, TEXT("kind"), (struct text){kind, 1});
	ev_add_attr(&flows->fields, TEXT("name"), ev->name);
	if (is_moved)
		ev_add_attr_int(&flows->fields, TEXT("time"), ev_round_ns(ev->time));
	text_add(&flows->fields, ev->fields);
	pf_add_text(&flows->args->texts, &flows->part, TEXT_KEY, TEXT(OWN_FLOW));
	pf_add_fields(flows->args, &flows->part, ANNOTATION_ENTRY, text_in(&flows->fields));
	pb_add_bytes(&flows->event, EVENT_ANNOTATION, buf_str(&flows->part));
}

struct str
pf_describe_flow(struct pf_flows *flows, const struct ev *ev, bool is_moved)
{
	enum ev_kind kind = ev->kind;
	uint64_t number = number_of(flows, text_str(ev_find_attr(ev->fields, TEXT("@id"))), &kind);

	flows->event.len = flows->part.len = 0;
	pf_add_text(&flows->args->texts, &flows->event, TEXT_EVENT_NAME, TEXT("flow"));
	pf_add_text(&flows->args->texts, &flows->event, TEXT_CATEGORY, TEXT(OWN_CARRIER));
	pb_add_number(&flows->part, LEGACY_PHASE, kind);
	pb_add_number(&flows->part, LEGACY_ID, number);
	if (kind == EV_FLOW_FINISH)
		pb_add_number(&flows->part, LEGACY_BINDS_ENCLOSING, true);
	pb_add_bytes(&flows->event, EVENT_LEGACY, buf_str(&flows->part));
	add_own_annotation(flows, ev, is_moved);
	return buf_str(&flows->event);
}
