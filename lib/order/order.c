#include "order/order.h"

#include <stdlib.h>

#include "order/collector.h"
#include "order/ev_sorter.h"

struct order {
	struct ev_sink sink;
	struct ev_sink *next;
	struct collector collector;
};

static void
keep(
    struct collector *collector, const struct ev_track *track, const struct ev *ev, uint64_t serial)
{
	(void)track;
	sorter_add_ev(collector->kept, ev, serial);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	collector_put(&((struct order *)sink)->collector, ev, keep);
}

static void
end(struct ev_sink *sink)
{
	struct order *order = (struct order *)sink;
	struct sorter *kept = order->collector.kept;
	struct ev ev;

	collector_finish(&order->collector);
	for (uint64_t serial; kept && sorter_next_ev(kept, &ev, &serial);)
		ev_put(order->next, &ev);
	collector_free(&order->collector);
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
	if (collector_open(&order->collector, pairing, budget, keep, diag))
		return &order->sink;
	end(&order->sink);
	return NULL;
}
