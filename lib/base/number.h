/* Numbers to and from text, without printf and whatever the locale. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdint.h>

#include "base/bytes.h"
#include "base/compiler.h"
#include "base/str.h"

/* Room that any put_ function here may use, which can be more than it keeps. */
#define NUMBER_SIZE 48

/* The eight decimal digits of a value below 10^8, as values 0 to 9, the first in the low byte. */
static inline uint64_t
eight_digits(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return tens | (twos - 10 * tens) << 8;
}

#define EIGHT_ZEROS 0x3030303030303030

char *put_long_uint(char *to, uint64_t value);

static inline char *
put_uint(char *to, uint64_t value)
{
	if (value >= 100000000)
		return put_long_uint(to, value);

	uint64_t digits = eight_digits((uint32_t)value);
	int zeros = __builtin_ctzll(digits | 1ULL << 56) / 8;
	digits = (digits | EIGHT_ZEROS) >> 8 * zeros;
	memcpy(to, &digits, sizeof digits);
	return to + 8 - zeros;
}

static inline char *
put_int(char *to, int64_t value)
{
	*to = '-';
	return value < 0 ? put_uint(to + 1, 0 - (uint64_t)value) : put_uint(to, (uint64_t)value);
}

/* A point and the digits of fraction / 10^places, less trailing zeros; nothing for 0. */
static inline char *
put_fraction(char *to, uint32_t fraction, int places)
{
	if (!fraction)
		return to;

	uint64_t digits = eight_digits(fraction) >> 8 * (8 - places);
	int len = 8 - __builtin_clzll(digits) / 8;
	digits |= EIGHT_ZEROS;
	*to++ = '.';
	memcpy(to, &digits, sizeof digits);
	return to + len;
}

/* With "0x". */
char *put_hex(char *to, uint64_t value);

static inline char *
put_hex_byte(char *to, char byte)
{
	*to++ = "0123456789abcdef"[byte >> 4 & 15];
	*to++ = "0123456789abcdef"[byte & 15];
	return to;
}

/* The fewest digits that read back as the same double: "2.0", "0.1", "1e+300", "nan", "-inf". */
char *put_double(char *to, double value);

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
