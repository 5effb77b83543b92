#include "timeline/order.h"

#include <stdlib.h>

#include "store/ev_sorter.h"
#include "timeline/collector.h"
#include "timeline/ties.h"

struct order {
	struct ev_sink sink;
	struct ev_sink *next;
	struct collector collector;
	bool has_slice, has_begin_after_slice;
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
	struct order *order = (struct order *)sink;

	order->has_slice |= ev->kind == EV_SLICE;
	order->has_begin_after_slice |= order->has_slice && ev->kind == EV_BEGIN;
	collector_put(&order->collector, ev, keep);
}

static void
end(struct ev_sink *sink)
{
	struct order *order = (struct order *)sink;
	struct collector *collector = &order->collector;
	struct ev ev;

	collector_finish(collector);
	if (order->has_begin_after_slice && collector->pairing == PAIR_NOTHING)
		collector->kept = ties_resort(collector->kept, collector->diag);
	for (uint64_t serial; collector->kept && sorter_next_ev(collector->kept, &ev, &serial);)
		ev_put(order->next, &ev);
	collector_free(collector);
	order->next->end(order->next);
	free(order);
}

struct ev_sink *
order_open(
    enum order_pairing pairing, enum budget_share share, struct ev_sink *next, struct diag *diag)
{
	struct order *order = ev_filter_allocate(sizeof *order, next, diag);

	if (!order)
		return NULL;
	*order = (struct order){{put, end}, next};
	if (collector_open(&order->collector, pairing, share, keep, diag))
		return &order->sink;
	end(&order->sink);
	return NULL;
}
