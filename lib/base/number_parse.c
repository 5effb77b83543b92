#include "base/number.h"

#include <stdlib.h>

#include "base/decimal.h"

#define LONGEST_DOUBLE 511

#define SCALED_DIGITS 30

bool
parse_uint(struct str s, uint64_t *value)
{
	uint64_t sum = 0;
	const char *at = s.ptr;

	if (s.len >= 8 && take_eight_digits(&at, &sum) < 8)
		return false;
	for (size_t i = s.len >= 8 ? 8 : 0; i < s.len; i++) {
		if (!is_digit(s.ptr[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, s.ptr[i] - '0', &sum))
			return false;
	}
	*value = sum;
	return s.len > 0;
}

/* Consumes a sign, and tells whether it was a minus. */
static bool
take_sign(struct str *s)
{
	bool negative = str_starts(*s, STR("-"));

	if (negative || str_starts(*s, STR("+")))
		*s = str_after(*s, 1);
	return negative;
}

bool
parse_int(struct str s, int64_t *value)
{
	bool negative = take_sign(&s);
	uint64_t magnitude;

	if (!parse_uint(s, &magnitude) || magnitude > (uint64_t)INT64_MAX + negative)
		return false;
	*value = (int64_t)(negative ? 0 - magnitude : magnitude);
	return true;
}

bool
parse_hex(struct str s, uint64_t *value)
{
	if (s.len < 3 || !str_starts(s, STR("0x")))
		return false;
	*value = 0;
	for (size_t i = 2; i < s.len; i++) {
		int digit = hex_value(s.ptr[i]);

		if (digit < 0 || *value >> 60)
			return false;
		*value = *value << 4 | (uint64_t)digit;
	}
	return true;
}

static struct str
take_digits(struct str *s)
{
	struct str digits = str_digits(*s);

	*s = str_after(*s, digits.len);
	return digits;
}

/* Digit i of whole and fraction written together, with zeros all around. */
static unsigned
digit_at(struct str whole, struct str fraction, int64_t i)
{
	if (i < 0 || (size_t)i >= whole.len + fraction.len)
		return 0;
	return ((size_t)i < whole.len ? whole.ptr[i] : fraction.ptr[(size_t)i - whole.len]) & 15;
}

bool
parse_scaled(struct str s, int places, int128 *value)
{
	uint64_t plain;

	if ((size_t)places < COUNT_OF(powers_of_ten) && parse_uint(s, &plain)) {
		*value = (int128)plain * powers_of_ten[places];
		return true;
	}

	bool negative = take_sign(&s);
	struct str whole = take_digits(&s);
	struct str fraction = {0};
	int64_t exponent = 0;

	if (str_starts(s, STR("."))) {
		s = str_after(s, 1);
		fraction = take_digits(&s);
	}
	if (whole.len + fraction.len == 0)
		return false;
	if (s.len && ((*s.ptr | 0x20) != 'e' || !parse_int(str_after(s, 1), &exponent)))
		return false;

	int64_t count = (int64_t)(whole.len + fraction.len);
	int64_t point = (int64_t)whole.len + places + MAX(INT32_MIN, MIN(exponent, INT32_MAX));
	int64_t first = 0;
	while (first < count && !digit_at(whole, fraction, first))
		first++;
	if (first == count)
		point = 0;
	if (point - first > SCALED_DIGITS)
		return false;

	int128 sum = 0;
	for (int64_t i = first; i < point; i++)
		sum = sum * 10 + digit_at(whole, fraction, i);
	sum += digit_at(whole, fraction, point) >= 5;
	*value = negative ? -sum : sum;
	return true;
}

bool
parse_size(struct str s, uint64_t *bytes)
{
	static const char prefixes[] = "kmgt";
	int shift = 0;
	int128 thousandths;

	if (str_ends(s, STR("iB")))
		s.len -= 2;
	else if (str_ends(s, STR("B")))
		s.len--;

	const char *prefix = s.len ? strchr(prefixes, s.ptr[s.len - 1] | 0x20) : NULL;
	if (prefix) {
		shift = 10 * (int)(prefix - prefixes + 1);
		s.len--;
	}
	if (!parse_scaled(s, 3, &thousandths) || thousandths < 0 ||
	    thousandths / 1000 > INT64_MAX >> shift)
		return false;
	*bytes = (uint64_t)((thousandths << shift) / 1000);
	return true;
}

/* Spells "1.25e3" as "125e1", since the decimal point that strtod() wants is the locale's. */
static char *
put_without_point(char *to, struct str s, const char *point)
{
	struct str rest = str_after(s, (size_t)(point + 1 - s.ptr));
	struct str fraction = take_digits(&rest);
	int64_t exponent = 0;

	if (rest.len) {
		if ((*rest.ptr | 0x20) != 'e')
			return NULL;
		rest = str_after(rest, 1);

		bool is_negative = str_starts(rest, STR("-"));
		rest = str_after(rest, is_negative || str_starts(rest, STR("+")));
		if (!rest.len || str_digits(rest).len < rest.len)
			return NULL;
		for (size_t i = 0; i < rest.len && exponent < INT32_MAX; i++)
			exponent = 10 * exponent + (rest.ptr[i] - '0');
		exponent = is_negative ? -exponent : exponent;
	}
	to = put_bytes(put_bytes(to, s.ptr, (size_t)(point - s.ptr)), fraction.ptr, fraction.len);
	return put_int(PUT(to, "e"), exponent - (int64_t)fraction.len);
}

bool
parse_double(struct str s, double *value)
{
	char copy[LONGEST_DOUBLE + 2 * NUMBER_SIZE];
	char *end;
	uint64_t whole;

	if (parse_uint(s, &whole)) {
		*value = (double)whole;
		return true;
	}
	if (!s.len || s.len > LONGEST_DOUBLE || memchr(s.ptr, ',', s.len))
		return false;

	const char *point = memchr(s.ptr, '.', s.len);
	char *to = point ? put_without_point(copy, s, point) : put_bytes(copy, s.ptr, s.len);
	if (!to)
		return false;
	*to = '\0';
	*value = strtod(copy, &end);
	return end == to;
}
