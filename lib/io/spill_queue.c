#include "io/spill_queue.h"

struct spill_queue
spill_queue_new(struct diag *diag)
{
	return (struct spill_queue){
	    .lengths = buf_new(diag), .last = buf_new(diag), .fetched = buf_new(diag)};
}

void
spill_queue_free(struct spill_queue *queue)
{
	scratch_free(&queue->file);
	buf_free(&queue->last);
	buf_free(&queue->fetched);
	buf_free(&queue->lengths);
}

void
spill_queue_spill(struct spill_queue *queue)
{
	uint32_t len = (uint32_t)queue->last.len;

	BUF_PUSH(&queue->lengths, len);
	scratch_append(&queue->file, buf_str(&queue->last), queue->last.diag);
	queue->last.len = 0;
}

bool
spill_queue_fetch(struct spill_queue *queue)
{
	size_t spilled = BUF_COUNT(&queue->lengths, uint32_t);
	size_t block = queue->blocks_read++;

	if (block >= spilled) {
		queue->unread = block == spilled ? buf_str(&queue->last) : STR("");
		return queue->unread.len > 0;
	}

	size_t len = BUF_ITEMS(&queue->lengths, uint32_t)[block];
	char *to = buf_room(&queue->fetched, len);
	if (!to || !scratch_read(&queue->file, to, len, queue->offset, queue->last.diag))
		return false;
	queue->offset += len;
	queue->unread = (struct str){to, len};
	return true;
}
