/* The writer's list of frames. Its pages each cover a short time, so that a window needs few. */
#ifndef INDEX_DIRECTORY_H
#define INDEX_DIRECTORY_H

#include "index/layout.h"
#include "store/sorter.h"

/* Lengths fall into tiers, each eight times the last. The first ends at about 2 microseconds. */
#define TIERS 12

static inline unsigned
tier_of(ev_time length)
{
	uint64_t steps = (uint64_t)(length >> 21);

	return steps ? MIN((unsigned)(66 - __builtin_clzll(steps)) / 3, TIERS - 1) : 0;
}

/* `sets` are from page_add_set(). */
void directory_add(
    struct sorter *entries, const struct frame_entry *entry, struct str sets, struct buf *scratch);

/* Writes the pages, and appends the reach and the place of each to the root. */
void directory_write(struct sorter *entries, struct page_writer *pages, struct buf *root);

#endif
