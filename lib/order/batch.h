/* The sorter's records in memory. */
#ifndef ORDER_BATCH_H
#define ORDER_BATCH_H

#include "base/buf.h"
#include "order/record.h"

struct batch {
	size_t budget;
	struct buf records; /* and after them, once sorted, their index */
	size_t count;
	bool disordered;
	struct sort_key last_key;

	const struct batch_entry *index;
	size_t taken, taken_size;
};

bool batch_has_room(const struct batch *batch, size_t len);

/* As sorter_add(). */
MUST_USE char *batch_add(struct batch *batch, struct sort_key key, size_t len);

void batch_sort(struct batch *batch);

/* After sorting: the next record with its head. Empty at the end. */
struct str batch_next(struct batch *batch);

/* Keeps the memory. */
void batch_clear(struct batch *batch);

#endif
