/* Records of any size that are all added, and then read once in order. Few are ever in memory. */
#ifndef STORE_SPILL_QUEUE_H
#define STORE_SPILL_QUEUE_H

#include "base/buf.h"
#include "base/limits.h"
#include "store/block_queue.h"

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

/* Where to write a record of up to `most` bytes, with slack; NULL with the run failed. */
MUST_USE static inline char *
spill_queue_room(struct spill_queue *queue, size_t most)
{
	if (queue->last.len + sizeof(uint32_t) + most > SPILL_QUEUE_BLOCK)
		block_queue_add(&queue->blocks, &queue->last);

	char *to = buf_room(&queue->last, sizeof(uint32_t) + most);
	if (!to)
		return NULL;

	/* Another thread last had this memory. */
	__builtin_prefetch(
	    queue->last.data + MIN(queue->last.len + KIB, queue->last.capacity), true);
	return to + sizeof(uint32_t);
}

/* Keeps that record, which ends here. */
static inline void
spill_queue_commit(struct spill_queue *queue, const char *end)
{
	char *start = queue->last.data + queue->last.len;
	uint32_t len = (uint32_t)(end - start) - (uint32_t)sizeof len;

	memcpy(start, &len, sizeof len);
	buf_commit(&queue->last, end);
}

/* Those two together, for a record of `len` bytes that is then written. */
MUST_USE static inline char *
spill_queue_add(struct spill_queue *queue, size_t len)
{
	char *to = spill_queue_room(queue, len);

	if (to)
		spill_queue_commit(queue, to + len);
	return to;
}

/* The record has slack, and lasts until the next call. False at the end, or with the run failed. */
MUST_USE static inline bool
spill_queue_next(struct spill_queue *queue, struct str *record)
{
	if (!queue->unread.len && !spill_queue_fetch(queue))
		return false;

	/* Another thread read the block, so it is not in this core's cache. */
	__builtin_prefetch(queue->unread.ptr + MIN(queue->unread.len, KIB));
	*record = (struct str){queue->unread.ptr + sizeof(uint32_t), load_u32(queue->unread.ptr)};
	queue->unread = str_after(queue->unread, sizeof(uint32_t) + record->len);
	return !queue->last.diag->stopped;
}

#endif
