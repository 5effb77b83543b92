/* Most of a sample's text is addresses and latencies, so these two have faster forms of their own.
 */
#ifndef SPE_DIGITS_H
#define SPE_DIGITS_H

#include "base/number.h"
#include "base/scan.h"

/* As put_hex(), with all 16 digits made at once. */
ALWAYS_INLINE char *
put_address(char *to, uint64_t value)
{
	typedef uint64_t words __attribute__((vector_size(16)));
	typedef uint8_t bytes __attribute__((vector_size(16)));
	typedef uint16_t pairs __attribute__((vector_size(16)));
	int zeros = __builtin_clzll(value | 1) / 4;
	bytes in = (bytes)(words){__builtin_bswap64(value << 4 * zeros)};
#ifdef __clang__
	pairs twice =
	    (pairs)__builtin_shufflevector(in, in, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7);
#else
	pairs twice =
	    (pairs)__builtin_shuffle(in, (bytes){0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7});
#endif
	scan_block nibbles = (scan_block)(twice >> 12 | (twice & 0x0f00));
	scan_block digits = nibbles + '0' + ((nibbles > 9) & ('a' - '0' - 10));

	return put_bytes(PUT(to, "0x"), &digits, sizeof digits) - zeros;
}

/* A core's counters have 12 bits, or seldom 16. */
struct small_numbers {
	char digits[1 << 12][4]; /* padded with NULs */
};

/* *numbers must be zeroed. */
static inline void
small_numbers_init(struct small_numbers *numbers)
{
	for (size_t i = 0; i < COUNT_OF(numbers->digits); i++) {
		char text[NUMBER_SIZE];

		put_bytes(numbers->digits[i], text, (size_t)(put_uint(text, i) - text));
	}
}

/* As put_uint(). */
ALWAYS_INLINE char *
put_small(char *to, uint64_t value, const struct small_numbers *numbers)
{
	if (value >= COUNT_OF(numbers->digits))
		return put_uint(to, value);

	uint32_t digits = load_u32(numbers->digits[value]);
	memcpy(to, &digits, sizeof digits);
	return to + 4 - __builtin_clz(digits) / 8;
}

#endif
