/* Small pieces of memory that never move and are all freed together. The zero value is empty. */
#ifndef BASE_SLABS_H
#define BASE_SLABS_H

#include "base/diag.h"

struct slabs {
	struct slab *newest;
};

/*
 * Zeroed bytes, followed by slack for scan(). NULL without memory. The alignment is a power of two,
 * at most that of max_align_t.
 */
MUST_USE void *slabs_take(struct slabs *slabs, size_t size, size_t alignment, struct diag *diag);

/* Takes all pieces back, and keeps some memory for the next, which are then not zeroed. */
void slabs_rewind(struct slabs *slabs);

/* Leaves them empty and usable. */
void slabs_free(struct slabs *slabs);

#endif
