#include "format/pftrace/write/flows.h"

#include "ev/fields.h"
#include "ev/store.h"

#define MOST_WAITING_BYTES (4 * MIB)

struct pf_flows
pf_flows_new(struct pf_args *args)
{
	struct buf empty = buf_new(args->key.diag);

	return (struct pf_flows){args, flow_ids_new(empty.diag), empty, 0, empty, empty};
}

void
pf_flows_free(struct pf_flows *flows)
{
	for (size_t i = 0; i < BUF_COUNT(&flows->waiting, struct buf); i++)
		buf_free(&BUF_ITEMS(&flows->waiting, struct buf)[i]);
	flow_ids_free(&flows->ids);
	buf_free(&flows->waiting);
	buf_free(&flows->fields);
	buf_free(&flows->annotation);
}

static uint64_t
number_of(struct pf_flows *flows, const struct ev *ev)
{
	return flow_ids_number(&flows->ids, ev, ev_find_attr(ev->fields, TEXT("@id")));
}

static void
attach(struct pf_flows *flows, const struct ev *ev, uint64_t number, bool is_late)
{
	struct pf_writer *writer = flows->args->texts.writer;
	char kind[SCAN_SLACK] = {(char)ev->kind};

	flows->fields.len = flows->annotation.len = 0;
	ev_add_attr(&flows->fields, TEXT("kind"), (struct text){kind, 1});
	ev_add_attr(&flows->fields, TEXT("name"), ev->name);
	if (is_late)
		ev_add_attr_int(&flows->fields, TEXT("time"), ev_round_ns(ev->time));
	text_add(&flows->fields, ev->fields);
	pf_add_text(&flows->args->texts, &flows->annotation, TEXT_KEY, TEXT(OWN_FLOW));
	pf_add_fields(flows->args, &flows->annotation, ANNOTATION_ENTRY, text_in(&flows->fields));
	pf_add_bytes(&writer->event, EVENT_ANNOTATION, buf_str(&flows->annotation));
	pf_add_fixed(&writer->event,
	    ev->kind == EV_FLOW_FINISH ? EVENT_TERMINATING_FLOW : EVENT_FLOW, number);
}

void
pf_flows_attach(struct pf_flows *flows, const struct ev *ev)
{
	attach(flows, ev, number_of(flows, ev), false);
}

bool
pf_flows_hold(struct pf_flows *flows, const struct ev_track *track, const struct ev *ev)
{
	struct buf *stack;

	if (ev->kind != EV_FLOW_FINISH || flows->waiting_bytes > MOST_WAITING_BYTES ||
	    !ev_binds_next(ev) || !(stack = BUF_SLOT(&flows->waiting, struct buf, track->index)))
		return false;
	stack->diag = flows->waiting.diag;
	flows->waiting_bytes -= stack->len;
	ev_stack_push(stack, ev, number_of(flows, ev));
	flows->waiting_bytes += stack->len;
	return true;
}

bool
pf_flows_are_waiting(const struct pf_flows *flows, const struct ev_track *track)
{
	return track->index < BUF_COUNT(&flows->waiting, struct buf) &&
	    BUF_ITEMS(&flows->waiting, struct buf)[track->index].len;
}

void
pf_flows_attach_waiting(struct pf_flows *flows, const struct ev_track *track)
{
	struct ev ev;

	if (!pf_flows_are_waiting(flows, track))
		return;

	struct buf *stack = &BUF_ITEMS(&flows->waiting, struct buf)[track->index];
	flows->waiting_bytes -= stack->len;
	for (uint64_t number; ev_stack_pop(stack, &ev, &number);)
		attach(flows, &ev, number, true);
}
