#include "filter/cut/flows.h"

/* A held point keeps its weight as its duration, and as its tag whether any came before it. */

struct flows
flows_new(struct receiver *receiver, struct diag *diag)
{
	return (struct flows){.receiver = receiver, .open = ev_asyncs_new(diag)};
}

/* Returns whether a point was held. */
static bool
release_held(struct flows *flows, struct buf *held, bool is_last)
{
	struct ev point;
	uint64_t follows_another;

	if (!ev_stack_pop(held, &point, &follows_another))
		return false;

	ev_time weight = point.duration;
	point.duration = 0;
	if (follows_another)
		point.kind = is_last ? EV_FLOW_FINISH : EV_FLOW_STEP;
	else
		point.kind = EV_FLOW_START;
	if (follows_another || !is_last)
		flows->receiver->put(flows->receiver, &point, weight);
	else
		flows->dropped++;
	return true;
}

void
flows_put(struct flows *flows, const struct ev *ev, bool kept, ev_time weight)
{
	struct ev_attrs by_id_alone = {
	    .id = ev_find_attr(ev->fields, TEXT("@id")), .scope = TEXT("global")};
	struct buf *held = ev_asyncs_stack(&flows->open, ev, &by_id_alone);
	struct ev point = *ev;

	if (!held)
		return;
	if (ev->kind == EV_FLOW_START)
		release_held(flows, held, true);
	point.duration = weight;
	if (kept)
		ev_stack_push(held, &point, release_held(flows, held, false));
	else
		flows->dropped++;
	if (ev->kind == EV_FLOW_FINISH)
		release_held(flows, held, true);
	ev_asyncs_release(&flows->open, held);
}

void
flows_finish(struct flows *flows)
{
	for (size_t i = 0; i < table_count(&flows->open.stacks); i++)
		release_held(flows, table_at(&flows->open.stacks, i), true);
	ev_asyncs_free(&flows->open);
}
