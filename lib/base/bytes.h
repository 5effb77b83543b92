/* Little-endian numbers at any alignment, and bit fields. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "evtools needs a little-endian host");

static inline uint16_t
load_u16(const void *from)
{
	uint16_t value;

	memcpy(&value, from, sizeof value);
	return value;
}

static inline uint32_t
load_u32(const void *from)
{
	uint32_t value;

	memcpy(&value, from, sizeof value);
	return value;
}

static inline uint64_t
load_u64(const void *from)
{
	uint64_t value;

	memcpy(&value, from, sizeof value);
	return value;
}

static inline double
load_double(const void *from)
{
	double value;

	memcpy(&value, from, sizeof value);
	return value;
}

/* Like every put_ function, this returns the end of what it wrote. */
static inline char *
put_bytes(char *to, const void *from, size_t len)
{
	if (len)
		memcpy(to, from, len);
	return to + len;
}

#define PUT(to, literal) put_bytes(to, "" literal, sizeof(literal) - 1)

/* Bits low to high inclusive, as format specifications number them. */
static inline uint64_t
bits(uint64_t word, int low, int high)
{
	return word >> low & (UINT64_MAX >> (63 - (high - low)));
}

#endif
