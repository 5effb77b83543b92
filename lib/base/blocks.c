#include "base/blocks.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/buf.h"
#include "base/limits.h"
#include "base/scan.h"

#define LARGEST_BLOCK (64 * KIB)

struct block_header {
	alignas(max_align_t) struct block_header *older;
	size_t used, size; /* of the bytes that follow */
};

void *
blocks_take(struct blocks *blocks, size_t size, size_t alignment, struct diag *diag)
{
	struct block_header *block = blocks->newest;
	size_t start = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;

	if (!block || start + size > block->size) {
		size_t room = MAX(size, block ? MIN(2 * block->size, LARGEST_BLOCK) : 0);

		if (!(block = allocate(diag, sizeof *block + room + SCAN_SLACK)))
			return NULL;
		*block = (struct block_header){blocks->newest, 0, room};
		blocks->newest = block;
		start = 0;
	}
	block->used = start + size;
	return (char *)(block + 1) + start;
}

void
blocks_free(struct blocks *blocks)
{
	for (struct block_header *older; blocks->newest; blocks->newest = older) {
		older = blocks->newest->older;
		free(blocks->newest);
	}
}
