/*
 * Records that are written when a slice ends, and read in the order in which the slices began.
 *
 * A slice takes a ticket as it begins. Most end soon, while their place is still in memory, so only
 * the few that last long are sorted. The rest goes through a scratch file once.
 */
#ifndef STORE_BEGIN_ORDER_H
#define STORE_BEGIN_ORDER_H

#include "base/buf.h"
#include "store/block_queue.h"
#include "store/sorter.h"

#define BEGIN_ORDER_TICKETS 8192 /* in memory */
#define BEGIN_ORDER_BYTES (512 * KIB)

struct begin_order {
	uint64_t first; /* the ticket of the first slot */
	struct buf slots; /* for each ticket in memory, 1 + its offset in `records`, or 0 */
	struct buf records; /* each with its length before it */
	struct block_queue file;
	struct sorter *late; /* records whose slots had gone to the file; NULL until the first */
	size_t budget;

	struct buf block; /* records in order, going to or coming from the file */
	size_t block_read;
};

/* The budget is for the records that last long. */
struct begin_order begin_order_new(size_t budget, struct diag *diag);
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

MUST_USE bool begin_order_read_block(struct begin_order *order);
MUST_USE struct str begin_order_next_late(struct begin_order *order);

/*
 * Once every ticket has its record: the next, which has slack and lasts until the next call. It is
 * empty at the end, and once the run has failed.
 */
MUST_USE static inline struct str
begin_order_next(struct begin_order *order)
{
	if (order->block_read == order->block.len && !begin_order_read_block(order))
		return STR("");

	const char *at = order->block.data + order->block_read;
	struct str record = {at + sizeof(uint32_t), load_u32(at)};

	/* Another thread read the block, so it is not in this core's cache. */
	__builtin_prefetch(order->block.data + MIN(order->block_read + KIB, order->block.len));
	order->block_read += sizeof(uint32_t) + record.len;
	return record.len ? record : begin_order_next_late(order);
}

#endif
