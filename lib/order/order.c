#include "order/order.h"

#include <stdlib.h>

#include "order/ev_sorter.h"
#include "order/pairer.h"

#define PROGRAM_SIZE (4 * MIB)

/* Pairing needs time order and spoils it, so begins and ends are sorted twice. */
struct order {
	struct ev_sink sink;
	struct ev_sink *next;
	struct diag *diag;
	enum order_pairing pairing;
	struct sorter *edges, *events;
	struct pairer pairer;
	uint64_t serial;
};

static bool
is_paired(enum ev_kind kind, enum order_pairing pairing)
{
	if (kind == EV_ASYNC_BEGIN || kind == EV_ASYNC_END)
		return pairing == PAIR_ASYNC_TOO;
	return (kind == EV_BEGIN || kind == EV_END) && pairing != PAIR_NOTHING;
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct order *order = (struct order *)sink;

	if (!ev_check_time(ev, order->diag))
		return;
	if (order->pairing != PAIR_NOTHING && ev_is_timed(ev->kind))
		pairer_observe(&order->pairer, ev);
	sorter_add_ev(is_paired(ev->kind, order->pairing) ? order->edges : order->events, ev,
	    order->serial++);
}

static void
end(struct ev_sink *sink)
{
	struct order *order = (struct order *)sink;
	struct ev ev;
	uint64_t serial;

	diag_nowhere(order->diag);
	while (order->edges && sorter_next_ev(order->edges, &ev, &serial))
		pairer_put(&order->pairer, &ev, serial);
	pairer_finish(&order->pairer);
	pairer_free(&order->pairer);
	sorter_close(order->edges);
	while (order->events && sorter_next_ev(order->events, &ev, &serial))
		ev_put(order->next, &ev);
	sorter_close(order->events);
	order->next->end(order->next);
	free(order);
}

struct ev_sink *
order_open(enum order_pairing pairing, size_t budget, struct ev_sink *next, struct diag *diag)
{
	struct order *order = ev_filter_allocate(sizeof *order, next, diag);

	if (!order)
		return NULL;
	budget -= MIN(PROGRAM_SIZE, budget / 2);

	size_t for_edges = pairing == PAIR_NOTHING ? 0 : budget / 3;
	*order = (struct order){.sink = {put, end},
	    .next = next,
	    .diag = diag,
	    .pairing = pairing,
	    .edges = sorter_open(for_edges, diag),
	    .events = sorter_open(budget - for_edges, diag)};
	order->pairer = pairer_new(order->events, diag);
	if (order->edges && order->events)
		return &order->sink;
	end(&order->sink);
	return NULL;
}
