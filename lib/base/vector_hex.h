/* put_hex() for a loop that is compiled for each vector path. */
#ifndef BASE_VECTOR_HEX_H
#define BASE_VECTOR_HEX_H

#include "base/number.h"
#include "base/vector.h"

#if VECTOR_HAS_AVX2
#include <tmmintrin.h>

/* A shuffle looks up all 16 digits, which takes half the instructions. */
FOR_AVX2 static inline char *
avx2_put_hex(char *to, uint64_t value)
{
	unsigned top_digit = (63 - (unsigned)__builtin_clzll(value | 1)) / 4;
	__m128i bytes =
	    _mm_cvtsi64_si128((long long)__builtin_bswap64(value << (60 - 4 * top_digit)));
	__m128i nibbles = _mm_unpacklo_epi8(_mm_srli_epi16(bytes, 4), bytes) &
	    (__m128i)scan_load((const char *)avx2_repeats[15]);
	__m128i digits = _mm_shuffle_epi8((__m128i)scan_load("0123456789abcdef"), nibbles);

	memcpy(to = PUT(to, "0x"), &digits, sizeof digits);
	return to + top_digit + 1;
}
#endif

ALWAYS_INLINE char *
vector_put_hex(enum vector_path path, char *to, uint64_t value)
{
#if VECTOR_HAS_AVX2
	if (path == VECTOR_AVX2)
		return avx2_put_hex(to, value);
#endif
	(void)path;
	return put_hex(to, value);
}

#endif
