#include "model/begin_order.h"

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
	scratch_free(&order->file);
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
	struct diag *diag = order->block.diag;

	gather(order);
	if (!diag->stopped && scratch_append(&order->file, STR_OF(order->block.len), diag))
		scratch_append(&order->file, buf_str(&order->block), diag);
	order->block.len = 0;
}

char *
begin_order_put_late(struct begin_order *order, uint64_t ticket, size_t len)
{
	if (!order->late && !(order->late = sorter_open(order->budget, order->block.diag)))
		return NULL;
	return sorter_add(order->late, (struct sort_key){.major = (int64_t)ticket}, len);
}

/* False at the end. */
static NOINLINE bool
read_block(struct begin_order *order)
{
	struct diag *diag = order->block.diag;
	size_t len;

	order->block.len = order->block_read = 0;
	if (diag->stopped)
		return false;
	if (order->file_read == scratch_size(&order->file)) {
		gather(order);
		return order->block.len > 0;
	}
	if (!scratch_read(&order->file, (char *)&len, sizeof len, order->file_read, diag))
		return false;
	order->file_read += sizeof len + len;

	char *to = buf_new_item(&order->block, len);
	return to && scratch_read(&order->file, to, len, order->file_read - len, diag);
}

struct str
begin_order_next(struct begin_order *order)
{
	struct sort_key key;

	while (order->block_read == order->block.len) {
		if (!read_block(order)) {
			order->block.len = 0;
			return STR("");
		}
	}

	const char *at = order->block.data + order->block_read;
	struct str record = {at + LENGTH_SIZE, load_u32(at)};
	order->block_read += LENGTH_SIZE + record.len;
	if (!record.len && (!order->late || !sorter_next(order->late, &key, &record)))
		return STR("");
	return record;
}
