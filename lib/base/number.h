/* Numbers to and from text, without printf and whatever the locale. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdint.h>

#include "base/bytes.h"
#include "base/compiler.h"
#include "base/scan.h"
#include "base/str.h"

/* Room that any put_ function here may use, which can be more than it keeps. */
#define NUMBER_SIZE 48

/* Decimals are written three digits at a time, from this table of 000 to 999. */
extern const struct triple {
	char digits[3];
	uint8_t zeros; /* leading ones, but for the last digit; and times 4, trailing ones */
} triples[1000];

static inline char *
put_triple(char *to, uint32_t value)
{
	memcpy(to, &triples[value], sizeof *triples);
	return to + 3;
}

static inline char *
put_leading_triple(char *to, uint32_t value)
{
	uint32_t word = load_u32(&triples[value]);
	uint32_t zeros = triples[value].zeros % 4;

	word >>= 8 * zeros;
	memcpy(to, &word, sizeof word);
	return to + 3 - zeros;
}

char *put_long_uint(char *to, uint64_t value);

ALWAYS_INLINE char *
put_uint(char *to, uint64_t value)
{
	if (value < 1000)
		return put_leading_triple(to, (uint32_t)value);
	if (value >= 1000000)
		return put_long_uint(to, value);
	return put_triple(put_leading_triple(to, (uint32_t)value / 1000), (uint32_t)value % 1000);
}

static inline char *
put_int(char *to, int64_t value)
{
	*to = '-';
	return value < 0 ? put_uint(to + 1, 0 - (uint64_t)value) : put_uint(to, (uint64_t)value);
}

/* A point and six places, less trailing zeros and a bare point. */
static inline char *
put_fraction(char *to, uint32_t thousandths, uint32_t millionths)
{
	char *end = put_triple(PUT(to, "."), thousandths);

	if (millionths)
		return put_triple(end, millionths) - triples[millionths].zeros / 4;
	return thousandths ? end - triples[thousandths].zeros / 4 : to;
}

/* With "0x". All 16 digits are made at once. */
static inline char *
put_hex(char *to, uint64_t value)
{
	typedef uint64_t words __attribute__((vector_size(16)));
	typedef uint8_t bytes __attribute__((vector_size(16)));
	typedef uint16_t pairs __attribute__((vector_size(16)));

	/* Counted from the other end, since baseline x86-64 counts leading zeros slowly on AMD. */
	int zeros = __builtin_ctzll(__builtin_bswap64(value | 1)) / 8 * 2;
	zeros += value << 4 * zeros >> 60 == 0;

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

static inline char *
put_hex_byte(char *to, char byte)
{
	*to++ = "0123456789abcdef"[byte >> 4 & 15];
	*to++ = "0123456789abcdef"[byte & 15];
	return to;
}

/* Two digits for each byte, so it needs twice their room. */
char *put_hex_dump(char *to, struct str bytes);

/* The fewest digits that read back as the same double: "2.0", "0.1", "1e+300", "nan", "-inf". */
char *put_double(char *to, double value);

/* value / 10^places, exactly and with no trailing zeros: what parse_scaled() reads. */
char *put_scaled(char *to, int128 value, int places);

/* What printf makes of "%g". */
char *put_double_g(char *to, double value);

/* Each is false unless all of the string is such a number, and in range. */
MUST_USE bool parse_uint(struct str s, uint64_t *value);
MUST_USE bool parse_int(struct str s, int64_t *value);
MUST_USE bool parse_hex(struct str s, uint64_t *value); /* with "0x" */
MUST_USE bool parse_double(struct str s, double *value);

/*
 * A decimal, with or without sign, point and exponent, times 10^places and rounded half away from
 * zero. Exact, since it never becomes a double. The range is below 10^30.
 */
MUST_USE bool parse_scaled(struct str s, int places, int128 *value);

/* Bytes, with an optional K, M, G or T (powers of 1024) and B or iB: "64M", "1.5GiB". */
MUST_USE bool parse_size(struct str s, uint64_t *bytes);

#endif
