#include "base/slabs.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/buf.h"
#include "base/limits.h"
#include "base/scan.h"

#define LARGEST_BLOCK (64 * KIB)

struct slab {
	alignas(max_align_t) struct slab *older;
	size_t used, size; /* of the bytes that follow */
};

void *
slabs_take(struct slabs *slabs, size_t size, size_t alignment, struct diag *diag)
{
	struct slab *block = slabs->newest;
	size_t start = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;

	if (!block || start + size > block->size) {
		size_t room = MAX(size, block ? MIN(2 * block->size, LARGEST_BLOCK) : 0);

		if (!(block = allocate(diag, sizeof *block + room + SCAN_SLACK)))
			return NULL;
		*block = (struct slab){slabs->newest, 0, room};
		slabs->newest = block;
		start = 0;
	}
	block->used = start + size;
	return (char *)(block + 1) + start;
}

void
slabs_rewind(struct slabs *slabs)
{
	if (!slabs->newest)
		return;
	slabs_free(&(struct slabs){slabs->newest->older});
	*slabs->newest = (struct slab){NULL, 0, slabs->newest->size};
}

void
slabs_free(struct slabs *slabs)
{
	for (struct slab *older; slabs->newest; slabs->newest = older) {
		older = slabs->newest->older;
		free(slabs->newest);
	}
}
