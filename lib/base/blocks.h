/* Small pieces of memory that never move and are all freed together. The zero value is empty. */
#ifndef BASE_BLOCKS_H
#define BASE_BLOCKS_H

#include "base/diag.h"

struct blocks {
	struct block_header *newest;
};

/*
 * Zeroed bytes, followed by slack for scan(). NULL without memory. The alignment is a power of two,
 * at most that of max_align_t.
 */
MUST_USE void *blocks_take(struct blocks *blocks, size_t size, size_t alignment, struct diag *diag);

/* Leaves them empty and usable. */
void blocks_free(struct blocks *blocks);

#endif
