#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

char *
put_long_uint(char *to, uint64_t value)
{
	uint64_t low = eight_digits((uint32_t)(value % 100000000)) | EIGHT_ZEROS;

	return put_bytes(put_uint(to, value / 100000000), &low, sizeof low);
}

/* Each nibble as a hex digit, the highest in the low byte. */
static uint64_t
eight_hex_digits(uint32_t value)
{
	uint64_t nibbles = value;

	nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffff;
	nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ff;
	nibbles = (nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0f;

	uint64_t letters = (nibbles + 0x0606060606060606) >> 4 & 0x0101010101010101;
	return __builtin_bswap64(nibbles + EIGHT_ZEROS + letters * ('a' - '0' - 10));
}

char *
put_hex(char *to, uint64_t value)
{
	int zeros = __builtin_clzll(value | 1) / 4;

	value <<= 4 * zeros;

	uint64_t digits[] = {
	    eight_hex_digits((uint32_t)(value >> 32)), eight_hex_digits((uint32_t)value)};
	return put_bytes(PUT(to, "0x"), digits, sizeof digits) - zeros;
}

/* A positive normal double is exactly mantissa / 2^shift. */
struct exact {
	uint64_t mantissa;
	int shift;
};

static struct exact
exact_of(double value)
{
	uint64_t word = load_u64(&value);

	return (struct exact){bits(word, 0, 51) | 1ULL << 52, 1075 - (int)bits(word, 52, 62)};
}

/* Digits are taken until no other double is nearer to them (Steele and White). */
static char *
put_shortest_fraction(char *to, struct exact value)
{
	int shift = value.shift + 2;
	uint128 one = (uint128)1 << shift;
	uint128 rest = (uint128)value.mantissa << 2 & (one - 1);
	uint128 margin_above = 2;
	uint128 margin_below = value.mantissa == 1ULL << 52 ? 1 : 2;

	for (;;) {
		rest *= 10;
		margin_above *= 10;
		margin_below *= 10;

		int digit = (int)(rest >> shift);
		rest &= one - 1;
		bool may_stop = rest < margin_below;
		bool may_round_up = one - rest < margin_above;
		if (may_round_up && (!may_stop || 2 * rest > one))
			digit++;
		*to++ = (char)('0' + digit);
		if (may_stop || may_round_up)
			return to;
	}
}

/* Outside the range where 128 bits suffice, and rare in traces. */
COLD static char *
put_extreme(char *to, double value)
{
	for (int digits = 1;; digits++) {
		int len = snprintf(to, NUMBER_SIZE - 1, "%.*e", digits - 1, value);

		if (digits == 17 || strtod(to, NULL) == value)
			return to + len;
	}
}

char *
put_double(char *to, double value)
{
	if (isnan(value))
		return PUT(to, "nan");
	if (signbit(value)) {
		*to++ = '-';
		value = -value;
	}
	if (isinf(value))
		return PUT(to, "inf");
	if (value >= 1e18 || (value < 1e-12 && value > 0))
		return put_extreme(to, value);

	uint64_t whole = (uint64_t)value;
	to = PUT(put_uint(to, whole), ".");
	return (double)whole == value ? PUT(to, "0") : put_shortest_fraction(to, exact_of(value));
}

char *
put_double_g(char *to, double value)
{
	/* Below 0.001 six digits do not fit put_fraction(), and from 999999.5 comes an exponent. */
	if (!(value >= 0.001 && value < 999999.5))
		return to + snprintf(to, NUMBER_SIZE, "%g", value);

	struct exact exact = exact_of(value);
	uint128 scaled = exact.mantissa;
	uint32_t unit = 1;
	int places = 0;
	for (; scaled >> exact.shift < 100000; places++) {
		scaled *= 10;
		unit *= 10;
	}

	uint128 odd = scaled >> exact.shift & 1;
	uint128 half_to_even = ((uint128)1 << (exact.shift - 1)) - 1 + odd;
	uint32_t rounded = (uint32_t)((scaled + half_to_even) >> exact.shift);
	return put_fraction(put_uint(to, rounded / unit), rounded % unit, places);
}
