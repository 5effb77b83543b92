#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LEADING_ZEROS(a, b) (!(a) + (!(a) && !(b)))
#define TRAILING_ZEROS(b, c) (!(c) + (!(c) && !(b)))
#define TRIPLE(a, b, c) \
	{ \
		{'0' + (a), '0' + (b), '0' + (c)}, LEADING_ZEROS(a, b) + 4 * TRAILING_ZEROS(b, c) \
	}
#define TEN(a, b) \
	TRIPLE(a, b, 0), TRIPLE(a, b, 1), TRIPLE(a, b, 2), TRIPLE(a, b, 3), TRIPLE(a, b, 4), \
	    TRIPLE(a, b, 5), TRIPLE(a, b, 6), TRIPLE(a, b, 7), TRIPLE(a, b, 8), TRIPLE(a, b, 9)
#define HUNDRED(a) \
	TEN(a, 0), TEN(a, 1), TEN(a, 2), TEN(a, 3), TEN(a, 4), TEN(a, 5), TEN(a, 6), TEN(a, 7), \
	    TEN(a, 8), TEN(a, 9)

const struct triple triples[1000] = {HUNDRED(0), HUNDRED(1), HUNDRED(2), HUNDRED(3), HUNDRED(4),
    HUNDRED(5), HUNDRED(6), HUNDRED(7), HUNDRED(8), HUNDRED(9)};

char *
put_long_uint(char *to, uint64_t value)
{
	uint32_t low = (uint32_t)(value % 1000000000);
	uint64_t high = value / 1000000000;

	to = high ? put_triple(put_uint(to, high), low / 1000000)
		  : put_leading_triple(to, low / 1000000);
	return put_triple(put_triple(to, low / 1000 % 1000), low % 1000);
}

char *
put_hex_dump(char *to, struct str bytes)
{
	for (size_t i = 0; i < bytes.len; i++)
		to = put_hex_byte(to, bytes.ptr[i]);
	return to;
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
	const int shift = 116; /* of the point, which leaves room for three digits */
	const uint128 one = (uint128)1 << shift;
	uint128 margin_above = (uint128)1 << (shift - 1 - value.shift);
	uint128 rest = (uint128)value.mantissa << (shift - value.shift) & (one - 1);
	bool is_lopsided = value.mantissa == 1ULL << 52;

	/* Three at a time, while none of them can be the last. */
	for (;;) {
		uint128 next = rest * 1000 & (one - 1), margin = margin_above * 1000;

		if (next < margin || one - next < margin)
			break;
		to = put_triple(to, (uint32_t)(rest * 1000 >> shift));
		rest = next;
		margin_above = margin;
	}
	for (;;) {
		rest *= 10;
		margin_above *= 10;

		int digit = (int)(rest >> shift);
		rest &= one - 1;
		bool may_stop = rest < (is_lopsided ? margin_above / 2 : margin_above);
		bool may_round_up = one - rest < margin_above;
		if (may_round_up && (!may_stop || 2 * rest > one))
			digit++;
		*to++ = (char)('0' + digit);
		if (may_stop || may_round_up)
			return to;
	}
}

/* Makes the decimal point of what printf wrote a ".", whatever the locale has for it. */
static char *
mend_point(char *number, int len)
{
	char *point = number + strspn(number, "-0123456789");
	char *end = number + len;

	if (point == end || is_letter(*point))
		return end;

	char *fraction = point + strcspn(point, "0123456789");
	*point++ = '.';
	memmove(point, fraction, (size_t)(end - fraction));
	return point + (end - fraction);
}

/* Outside the range where 128 bits suffice, and rare in traces. */
COLD static char *
put_extreme(char *to, double value)
{
	for (int digits = 1;; digits++) {
		int len = snprintf(to, NUMBER_SIZE - 1, "%.*e", digits - 1, value);

		if (digits == 17 || strtod(to, NULL) == value)
			return mend_point(to, len);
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
	if (value == 0 && !signbit(value))
		return PUT(to, "0");
	/* Below 0.1 six digits do not fit put_fraction(), and from 999999.5 comes an exponent. */
	if (!(value >= 0.1 && value < 999999.5))
		return mend_point(to, snprintf(to, NUMBER_SIZE, "%g", value));

	struct exact exact = exact_of(value);
	uint128 scaled = exact.mantissa;
	uint32_t unit = 1;
	for (; scaled >> exact.shift < 100000; unit *= 10)
		scaled *= 10;

	uint128 odd = scaled >> exact.shift & 1;
	uint128 half_to_even = ((uint128)1 << (exact.shift - 1)) - 1 + odd;
	uint32_t rounded = (uint32_t)((scaled + half_to_even) >> exact.shift);
	uint32_t fraction = rounded % unit * (1000000 / unit);
	return put_fraction(put_uint(to, rounded / unit), fraction / 1000, fraction % 1000);
}

char *
put_scaled(char *to, int128 value, int places)
{
	uint128 rest = value < 0 ? 0 - (uint128)value : (uint128)value;
	char digits[NUMBER_SIZE]; /* the last first */
	int count = 0;
	int last = 0;

	for (; rest > UINT64_MAX; rest /= 10)
		digits[count++] = (char)('0' + rest % 10);
	for (uint64_t low = (uint64_t)rest; low || count <= places; low /= 10)
		digits[count++] = (char)('0' + low % 10);
	while (last < places && digits[last] == '0')
		last++;
	if (value < 0)
		*to++ = '-';
	while (count-- > last) {
		if (count == places - 1)
			*to++ = '.';
		*to++ = digits[count];
	}
	return to;
}
