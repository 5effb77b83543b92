#include "filter/cut/flows.h"

struct flow {
	struct buf held; /* a stack of one point, or of none; first, for table_free_bufs() */
	cut_priority highest, second; /* of its points so far */
	bool has_several;
};

struct flows
flows_new(struct receiver *receiver, struct diag *diag)
{
	return (struct flows){.receiver = receiver,
	    .open = table_new(sizeof(struct flow), diag),
	    .spares = buf_new(diag)};
}

static void
give(struct flows *flows, struct ev point, enum ev_kind kind, cut_priority priority)
{
	point.kind = kind;
	flows->receiver->put(flows->receiver, &point, priority);
}

/*
 * The latest point is held; or to weigh them, the highest. A point alone is dropped, so that one
 * lasts only as long as the second highest.
 */
static void
add_point(struct flows *flows, struct flow *flow, const struct ev *point, cut_priority priority)
{
	bool is_held = !flow->held.len || !flows->weighs || priority > flow->highest;
	struct ev held;

	if (ev_stack_top(&flow->held, &held, NULL)) {
		cut_priority lower = MIN(priority, flow->highest);

		give(flows, is_held ? held : *point,
		    flow->has_several ? EV_FLOW_STEP : EV_FLOW_START, lower);
		flow->second = MAX(flow->second, lower);
		flow->has_several = true;
	}
	if (is_held) {
		flow->held.len = 0;
		ev_stack_push(&flow->held, point, 0);
		flow->highest = priority;
	}
}

static void
end_flow(struct flows *flows, struct flow *flow)
{
	struct ev held;

	if (!ev_stack_pop(&flow->held, &held, NULL))
		return;
	if (flow->has_several)
		give(flows, held, EV_FLOW_FINISH, flow->second);
	else
		flows->dropped++;
	*flow = (struct flow){.held = flow->held};
}

static struct flow *
flow_of(struct flows *flows, const struct ev *point)
{
	bool added;
	struct flow *flow =
	    table_add(&flows->open, text_str(ev_find_attr(point->fields, TEXT("@id"))), &added);

	if (added)
		flow->held = ev_stack_take_spare(&flows->spares);
	return flow;
}

void
flows_put(struct flows *flows, const struct ev *ev, cut_priority priority)
{
	struct flow *flow = flow_of(flows, ev);

	if (!flow)
		return;
	if (ev->kind == EV_FLOW_START)
		end_flow(flows, flow);
	if (priority != PRIORITY_DROPPED)
		add_point(flows, flow, ev, priority);
	else
		flows->dropped++;
	if (ev->kind == EV_FLOW_FINISH)
		end_flow(flows, flow);
	if (!flow->held.len) {
		BUF_PUSH(&flows->spares, flow->held);
		table_remove(&flows->open, flow);
	}
}

void
flows_finish(struct flows *flows)
{
	for (size_t i = 0; i < table_count(&flows->open); i++)
		end_flow(flows, table_at(&flows->open, i));
	table_free_bufs(&flows->open);
	ev_stack_free_spares(&flows->spares);
}
