#include "order/order.h"

#include <stdlib.h>

#include "order/ev_sorter.h"
#include "order/intake.h"

struct order {
	struct ev_sink sink;
	struct ev_sink *next;
	struct intake intake;
};

static void
keep(struct intake *intake, const struct ev_track *track, const struct ev *ev, uint64_t serial)
{
	(void)track;
	sorter_add_ev(intake->kept, ev, serial);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	intake_put(&((struct order *)sink)->intake, ev, keep);
}

static void
end(struct ev_sink *sink)
{
	struct order *order = (struct order *)sink;
	struct sorter *kept = order->intake.kept;
	struct ev ev;

	intake_finish(&order->intake);
	for (uint64_t serial; kept && sorter_next_ev(kept, &ev, &serial);)
		ev_put(order->next, &ev);
	intake_free(&order->intake);
	order->next->end(order->next);
	free(order);
}

struct ev_sink *
order_open(enum order_pairing pairing, size_t budget, struct ev_sink *next, struct diag *diag)
{
	struct order *order = ev_filter_allocate(sizeof *order, next, diag);

	if (!order)
		return NULL;
	*order = (struct order){{put, end}, next};
	if (intake_open(&order->intake, pairing, budget, keep, diag))
		return &order->sink;
	end(&order->sink);
	return NULL;
}
