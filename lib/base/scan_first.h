/* Keeping only the first bytes of a block, so that a short text can be a key of fixed size. */
#ifndef BASE_SCAN_FIRST_H
#define BASE_SCAN_FIRST_H

#include "base/scan.h"

/* Gives -1 for the first `count` bytes, which is at most SCAN_WIDTH, and 0 for the others. */
static inline scan_block
scan_first(size_t count)
{
	static const signed char ones[2 * SCAN_WIDTH] = {
	    -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};

	return scan_load((const char *)ones + SCAN_WIDTH - count);
}

#endif
