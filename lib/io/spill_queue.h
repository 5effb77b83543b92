/* Records of any size that are all added, and then read once in order. Few are ever in memory. */
#ifndef IO_SPILL_QUEUE_H
#define IO_SPILL_QUEUE_H

#include "base/buf.h"
#include "base/limits.h"
#include "io/block_queue.h"

/* Worth a job, and small enough to stay in the processor's cache. */
#define SPILL_QUEUE_BLOCK (256 * KIB)

struct spill_queue {
	struct block_queue blocks;
	struct buf last, fetched; /* blocks: records, each after its length */
	struct str unread;
};

struct spill_queue spill_queue_new(struct diag *diag);
void spill_queue_free(struct spill_queue *queue);

MUST_USE bool spill_queue_fetch(struct spill_queue *queue);

/* Where to write a record of `len` bytes, with slack; NULL with the run failed. */
MUST_USE static inline char *
spill_queue_add(struct spill_queue *queue, uint32_t len)
{
	if (queue->last.len + sizeof len + len > SPILL_QUEUE_BLOCK)
		block_queue_add(&queue->blocks, &queue->last);

	char *to = buf_new_item(&queue->last, sizeof len + len);
	if (!to)
		return NULL;

	/* Another thread last had this memory. */
	__builtin_prefetch(
	    queue->last.data + MIN(queue->last.len + KIB, queue->last.capacity), true);
	__builtin_prefetch(
	    queue->last.data + MIN(queue->last.len + KIB + 64, queue->last.capacity), true);
	return put_bytes(to, &len, sizeof len);
}

/* The record has slack, and lasts until the next call. False at the end, or with the run failed. */
MUST_USE static inline bool
spill_queue_next(struct spill_queue *queue, struct str *record)
{
	if (!queue->unread.len && !spill_queue_fetch(queue))
		return false;

	/* Another thread read the block, so it is not in this core's cache. */
	__builtin_prefetch(queue->unread.ptr + MIN(queue->unread.len, KIB));
	__builtin_prefetch(queue->unread.ptr + MIN(queue->unread.len, KIB + 64));
	*record = (struct str){queue->unread.ptr + sizeof(uint32_t), load_u32(queue->unread.ptr)};
	queue->unread = str_after(queue->unread, sizeof(uint32_t) + record->len);
	return !queue->last.diag->stopped;
}

#endif
