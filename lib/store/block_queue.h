/*
 * Blocks of bytes that are all added, and then read once in order. They wait in scratch files,
 * which a job writes behind the caller, and later reads ahead of it.
 */
#ifndef STORE_BLOCK_QUEUE_H
#define STORE_BLOCK_QUEUE_H

#include "base/buf.h"

/* The zero value is empty. */
struct block_queue {
	struct block_files *files; /* NULL until the first block */
};

void block_queue_free(struct block_queue *queue);

/* Takes the contents of a buf, and leaves it empty. Errors go to the buf's diag. */
void block_queue_add(struct block_queue *queue, struct buf *block);

/* Makes a buf hold the next block. False at the end, or with the run failed. */
MUST_USE bool block_queue_next(struct block_queue *queue, struct buf *block);

#endif
