/* Quicker ways to read a varint that has slack after it. */
#ifndef PROTO_PADDED_VARINT_H
#define PROTO_PADDED_VARINT_H

#include "proto/wire.h"

#define VARINT_MORE_BITS 0x8080808080808080

/*
 * Reads a varint with no branch on its length, which the processor could not foresee. Returns its
 * end, or sets *is_long if it has over eight bytes.
 */
ALWAYS_INLINE const char *
wire_read_short_varint(const char *at, uint64_t *value, bool *is_long)
{
	uint64_t word = load_u64(at);
	uint64_t ends = ~word & VARINT_MORE_BITS;

	*is_long |= !ends;
	word &= ends ^ (ends - 1);
	word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
	word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
	*value = (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
	return at + 1 + __builtin_ctzll(ends | 1ULL << 63) / 8;
}

/* As wire_varint(), for values whose lengths vary at random. */
MUST_USE ALWAYS_INLINE bool
wire_padded_varint(struct str *rest, uint64_t *value)
{
	bool is_long = false;

	if (!rest->len)
		return false;

	size_t len = (size_t)(wire_read_short_varint(rest->ptr, value, &is_long) - rest->ptr);
	if (is_long || len > rest->len)
		return wire_varint(rest, value);
	*rest = (struct str){rest->ptr + len, rest->len - len};
	return true;
}

#endif
