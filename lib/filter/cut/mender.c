#include "filter/cut/mender.h"

struct flow {
	struct buf held; /* a stack of one point, or of none; first, for table_free_bufs() */
	cut_priority highest, second; /* of its points so far */
	bool has_several;
};

struct mender
mender_new(struct receiver *receiver, struct diag *diag)
{
	return (struct mender){.receiver = receiver,
	    .open = open_flows_new(sizeof(struct flow), SIZE_MAX, diag),
	    .spares = buf_new(diag)};
}

static void
give(struct mender *mender, struct ev point, enum ev_kind kind, cut_priority priority)
{
	point.kind = kind;
	mender->receiver->put(mender->receiver, &point, priority);
}

/*
 * The latest point is held; or to weigh them, the highest. A point alone is dropped, so that one
 * lasts only as long as the second highest.
 */
static void
add_point(struct mender *mender, struct flow *flow, const struct ev *point, cut_priority priority)
{
	bool is_held = !flow->held.len || !mender->weighs || priority > flow->highest;
	struct ev held;

	if (ev_stack_top(&flow->held, &held, NULL)) {
		cut_priority lower = MIN(priority, flow->highest);

		give(mender, is_held ? held : *point,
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
end_flow(struct mender *mender, struct flow *flow)
{
	struct ev held;

	if (!ev_stack_pop(&flow->held, &held, NULL))
		return;
	if (flow->has_several)
		give(mender, held, EV_FLOW_FINISH, flow->second);
	else
		mender->dropped++;
	*flow = (struct flow){.held = flow->held};
}

void
mender_put(struct mender *mender, const struct ev *ev, cut_priority priority)
{
	struct str id = text_str(ev_find_attr(ev->fields, TEXT("@id")));
	bool starts;
	struct flow *flow = open_flows_find(&mender->open, id, ev->kind, &starts);

	if (!flow) {
		mender->dropped++;
		return;
	}
	if (!flow->held.diag)
		flow->held = ev_stack_take_spare(&mender->spares);
	if (starts)
		end_flow(mender, flow);
	if (priority != PRIORITY_DROPPED)
		add_point(mender, flow, ev, priority);
	else
		mender->dropped++;
	if (ev->kind == EV_FLOW_FINISH)
		end_flow(mender, flow);
	if (!flow->held.len) {
		BUF_PUSH(&mender->spares, flow->held);
		table_remove(&mender->open.by_id, flow);
	}
}

void
mender_finish(struct mender *mender)
{
	for (size_t i = 0; i < table_count(&mender->open.by_id); i++)
		end_flow(mender, table_at(&mender->open.by_id, i));
	table_free_bufs(&mender->open.by_id);
	buf_free_bufs(&mender->spares);
}
