/*
 * Records that are written when a slice ends, and read in the order in which the slices began.
 *
 * A slice takes a ticket as it begins. Most end soon, while their place is still in memory, so only
 * the few that last long are sorted. The rest goes through a spool.
 */
#ifndef TIMELINE_BEGIN_ORDER_H
#define TIMELINE_BEGIN_ORDER_H

#include "store/sorter.h"
#include "store/spool.h"

#define BEGIN_ORDER_TICKETS 8192 /* in memory */
#define BEGIN_ORDER_BYTES (512 * KIB)

struct begin_order {
	uint64_t first; /* the ticket of the first slot */
	struct buf slots; /* for each ticket in memory, 1 + its offset in `records`, or 0 */
	struct buf records; /* each with its length before it */
	struct spool in_order; /* an empty record stands for the next of the late ones */
	struct sorter *late; /* records whose slots had gone to the spool; NULL until the first */
};

struct begin_order begin_order_new(struct diag *diag);

/* Leaves it empty and usable. */
void begin_order_free(struct begin_order *order);

void begin_order_spill(struct begin_order *order);

static inline uint64_t
begin_order_ticket(struct begin_order *order)
{
	if (BUF_COUNT(&order->slots, uint32_t) == BEGIN_ORDER_TICKETS ||
	    order->records.len > BEGIN_ORDER_BYTES)
		begin_order_spill(order);

	uint32_t *slot = BUF_NEW(&order->slots, uint32_t);
	if (slot)
		*slot = 0;
	return order->first + BUF_COUNT(&order->slots, uint32_t) - 1;
}

MUST_USE char *begin_order_put_late(struct begin_order *order, uint64_t ticket, size_t len);

/* Where to write the one record of a ticket, with slack. `len` is not 0. NULL on failure. */
MUST_USE static inline char *
begin_order_put(struct begin_order *order, uint64_t ticket, size_t len)
{
	uint32_t length = (uint32_t)len;
	uint32_t *slots = BUF_ITEMS(&order->slots, uint32_t);

	if (ticket - order->first >= BUF_COUNT(&order->slots, uint32_t) ||
	    order->records.len > 2 * BEGIN_ORDER_BYTES)
		return begin_order_put_late(order, ticket, len);

	char *to = buf_new_item(&order->records, sizeof length + len);
	if (!to)
		return NULL;
	slots[ticket - order->first] = (uint32_t)(to - order->records.data) + 1;
	return put_bytes(to, &length, sizeof length);
}

MUST_USE struct str begin_order_next_late(struct begin_order *order);

/*
 * Once every ticket has its record: the next, which has slack and lasts until the next call. It is
 * empty at the end, and once the run has failed.
 */
MUST_USE static inline struct str
begin_order_next(struct begin_order *order)
{
	struct str record;

	if (order->slots.len)
		begin_order_spill(order);
	if (!spool_next_record(&order->in_order, &record))
		return STR("");
	return record.len ? record : begin_order_next_late(order);
}

#endif
