#include "store/begin_order.h"

/* In a block, a length of 0 stands for the next of the late records. */
#define LENGTH_SIZE sizeof(uint32_t)

/* Copying this much of every record is quicker than a loop of the right length. */
#define USUAL_SIZE 64

struct begin_order
begin_order_new(size_t budget, struct diag *diag)
{
	return (struct begin_order){.slots = buf_new(diag),
	    .records = buf_new(diag),
	    .block = buf_new(diag),
	    .budget = budget};
}

void
begin_order_free(struct begin_order *order)
{
	buf_free(&order->slots);
	buf_free(&order->records);
	buf_free(&order->block);
	block_queue_free(&order->file);
	sorter_close(order->late);
}

/* Moves the records in memory to the block. */
static void
gather(struct begin_order *order)
{
	size_t count = BUF_COUNT(&order->slots, uint32_t);

	order->block.len = 0;

	char *to = buf_room(&order->records, USUAL_SIZE)
	    ? buf_room(&order->block, order->records.len + count * LENGTH_SIZE + USUAL_SIZE)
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
		buf_commit(&order->block, to);
	order->first += count;
	order->slots.len = order->records.len = 0;
}

void
begin_order_spill(struct begin_order *order)
{
	gather(order);
	block_queue_add(&order->file, &order->block);
}

char *
begin_order_put_late(struct begin_order *order, uint64_t ticket, size_t len)
{
	if (!order->late && !(order->late = sorter_open(order->budget, order->block.diag)))
		return NULL;
	return sorter_add(order->late, (struct sort_key){.major = (int64_t)ticket}, len);
}

bool
begin_order_read_block(struct begin_order *order)
{
	order->block_read = 0;
	if (!block_queue_next(&order->file, &order->block) && !order->block.diag->stopped)
		gather(order);
	return order->block.len > 0;
}

struct str
begin_order_next_late(struct begin_order *order)
{
	struct sort_key key;
	struct str record;

	return order->late && sorter_next(order->late, &key, &record) ? record : STR("");
}
