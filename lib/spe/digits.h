/* Most of a sample's text is addresses and latencies, so these two have faster forms of their own.
 */
#ifndef SPE_DIGITS_H
#define SPE_DIGITS_H

#include "base/number.h"
#include "base/scan.h"

/* Counted from the other end, since baseline x86-64 counts leading zeros slowly on AMD's cores. */
ALWAYS_INLINE int
leading_zero_digits(uint64_t value)
{
	int bytes = __builtin_ctzll(__builtin_bswap64(value | 1)) / 8;

	return 2 * bytes + (value << 8 * bytes >> 60 == 0);
}

/* As put_hex(), with all 16 digits made at once. */
ALWAYS_INLINE char *
put_address(char *to, uint64_t value)
{
	typedef uint64_t words __attribute__((vector_size(16)));
	typedef uint8_t bytes __attribute__((vector_size(16)));
	typedef uint16_t pairs __attribute__((vector_size(16)));
	int zeros = leading_zero_digits(value);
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
	char digits[1 << 12][4];
	uint8_t lengths[1 << 12];
};

static inline void
small_numbers_init(struct small_numbers *numbers)
{
	for (size_t i = 0; i < COUNT_OF(numbers->digits); i++) {
		char text[NUMBER_SIZE];

		numbers->lengths[i] = (uint8_t)(put_uint(text, i) - text);
		memcpy(numbers->digits[i], text, sizeof numbers->digits[i]);
	}
}

/* As put_uint(). */
ALWAYS_INLINE char *
put_small(char *to, uint64_t value, const struct small_numbers *numbers)
{
	if (value >= COUNT_OF(numbers->digits))
		return put_uint(to, value);

	memcpy(to, numbers->digits[value], sizeof numbers->digits[value]);
	return to + numbers->lengths[value];
}

#endif
