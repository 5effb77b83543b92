#include "store/spill_queue.h"

struct spill_queue
spill_queue_new(struct diag *diag)
{
	return (struct spill_queue){.last = buf_new(diag), .fetched = buf_new(diag)};
}

void
spill_queue_free(struct spill_queue *queue)
{
	block_queue_free(&queue->blocks);
	buf_free(&queue->last);
	buf_free(&queue->fetched);
}

bool
spill_queue_fetch(struct spill_queue *queue)
{
	if (!block_queue_next(&queue->blocks, &queue->fetched))
		buf_swap(&queue->fetched, &queue->last);
	queue->unread = buf_str(&queue->fetched);
	return queue->unread.len > 0;
}
