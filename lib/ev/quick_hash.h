/*
 * A hash of a text's length and its two ends, where names and fields tend to differ. Any input can
 * make it collide, so it serves only for a cache in front of a table.
 */
#ifndef EV_QUICK_HASH_H
#define EV_QUICK_HASH_H

#include "ev/text.h"

/* Its highest bits are the best. `seed` may be the hash of another text. */
static inline uint64_t
quick_hash(struct text text, uint64_t seed)
{
	const size_t word = sizeof(uint64_t);
	uint64_t sum = seed + text.len;

	if (text.len >= word)
		sum += load_u64(text.ptr) * 0xff51afd7ed558ccd +
		    load_u64(text.ptr + (text.len < 2 * word ? 0 : text.len - 2 * word)) *
			0xc4ceb9fe1a85ec53 +
		    load_u64(text.ptr + text.len - word);
	else if (text.len)
		sum += load_u64(text.ptr) << 8 * (word - text.len);
	return (sum ^ sum >> 32) * 0x9e3779b97f4a7c15;
}

#endif
