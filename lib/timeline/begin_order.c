#include "timeline/begin_order.h"

#define LENGTH_SIZE sizeof(uint32_t)

/* Copying this much of every record is quicker than a loop of the right length. */
#define USUAL_SIZE 64

struct begin_order
begin_order_new(struct diag *diag)
{
	return (struct begin_order){0, buf_new(diag), buf_new(diag), spool_new(diag)};
}

void
begin_order_free(struct begin_order *order)
{
	BUFS_FREE(&order->slots, &order->records);
	spool_free(&order->in_order);
	sorter_close(order->late);
	order->late = NULL;
}

/* Moves the records in memory to the spool. */
void
begin_order_spill(struct begin_order *order)
{
	size_t count = BUF_COUNT(&order->slots, uint32_t);
	char *to = buf_room(&order->records, USUAL_SIZE)
	    ? spool_room(&order->in_order, order->records.len + count * LENGTH_SIZE + USUAL_SIZE)
	    : NULL;
	for (size_t i = 0; to && i < count; i++) {
		uint32_t slot = BUF_ITEMS(&order->slots, uint32_t)[i];

		if (slot) {
			const char *record = order->records.data + slot - 1;
			size_t size = LENGTH_SIZE + load_u32(record);

			memcpy(to, record, USUAL_SIZE);
			if (size > USUAL_SIZE)
				memcpy(to, record, size);
			to += size;
		} else {
			to = put_bytes(to, &slot, LENGTH_SIZE);
		}
	}
	if (to)
		spool_commit(&order->in_order, to);
	order->first += count;
	order->slots.len = order->records.len = 0;
}

char *
begin_order_put_late(struct begin_order *order, uint64_t ticket, size_t len)
{
	if (!order->late && !(order->late = sorter_open(SHARE_MEDIUM, order->slots.diag)))
		return NULL;
	return sorter_add(order->late, (struct sort_key){.major = (int64_t)ticket}, len);
}

struct str
begin_order_next_late(struct begin_order *order)
{
	struct sort_key key;
	struct str record;

	return order->late && sorter_next(order->late, &key, &record) ? record : STR("");
}
