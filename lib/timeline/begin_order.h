/*
 * Records that are written when a slice ends, and read in the order in which the slices began.
 *
 * A slice takes a ticket as it begins. A job puts each page of tickets in order, and adds it to a
 * spool. Most slices end within their page, so only the few that last long are sorted.
 */
#ifndef TIMELINE_BEGIN_ORDER_H
#define TIMELINE_BEGIN_ORDER_H

#include "run/queue.h"
#include "store/sorter.h"
#include "store/spool.h"

#define BEGIN_ORDER_TICKETS 16384 /* in a page */
#define BEGIN_ORDER_BYTES MIB

/* Before each record of a page. */
struct ticket_head {
	uint64_t ticket;
	uint32_t len;
} __attribute__((packed, may_alias));

/* It must not move once it has a record. */
struct begin_order {
	uint64_t first, next; /* the tickets of the page */
	struct buf records; /* as they came */
	struct queue queue;
	struct page_job *finished; /* once reading has started */
};

struct begin_order begin_order_new(struct diag *diag);

/* Leaves it empty and usable. */
void begin_order_free(struct begin_order *order);

void begin_order_turn_page(struct begin_order *order);

static inline uint64_t
begin_order_ticket(struct begin_order *order)
{
	if (order->next - order->first == BEGIN_ORDER_TICKETS)
		begin_order_turn_page(order);
	return order->next++;
}

/* Where to write the one record of a ticket, with slack. `len` is not 0. NULL on failure. */
MUST_USE static inline char *
begin_order_put(struct begin_order *order, uint64_t ticket, size_t len)
{
	if (order->records.len > BEGIN_ORDER_BYTES)
		begin_order_turn_page(order);

	struct ticket_head *head = buf_new_item(&order->records, sizeof *head + len);
	if (!head)
		return NULL;
	buf_claim_ahead(&order->records, CACHE_LINE);
	head->ticket = ticket;
	head->len = (uint32_t)len;
	return (char *)(head + 1);
}

/*
 * Once every ticket has its record: the next, which has slack and lasts until the next call. It is
 * empty at the end, and once the run has failed.
 */
MUST_USE struct str begin_order_next(struct begin_order *order);

#endif
