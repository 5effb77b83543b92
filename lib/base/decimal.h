/* The usual spelling of a decimal, read eight digits at a time. parse_scaled() reads them all. */
#ifndef BASE_DECIMAL_H
#define BASE_DECIMAL_H

#include "base/bytes.h"
#include "base/compiler.h"
#include "base/str.h"

static const uint32_t powers_of_ten[] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};

/* The number in eight bytes that are each 0 to 9. */
ALWAYS_INLINE uint32_t
join_eight_digits(uint64_t word)
{
	word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
	word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
	return (uint32_t)(word * 10000 + (word >> 32));
}

/* Of 1 to 8 digits, with slack. */
ALWAYS_INLINE uint32_t
value_of_digits(const char *at, unsigned count)
{
	return join_eight_digits((load_u64(at) ^ 0x3030303030303030) << (64 - 8 * count));
}

/* Of one or more digits after a point, with slack. It is rounded. */
ALWAYS_INLINE uint32_t
billionths_of(struct str digits)
{
	unsigned first = (unsigned)MIN(digits.len, 8);
	uint32_t sum = value_of_digits(digits.ptr, first) * powers_of_ten[8 - first] * 10;

	return sum + (digits.len > 8 ? (uint32_t)(digits.ptr[8] - '0') : 0) +
	    (digits.len > 9 && digits.ptr[9] >= '5');
}

/* Consumes up to eight digits into *value, all at once, and returns how many. */
ALWAYS_INLINE unsigned
take_eight_digits(const char **at, uint64_t *value)
{
	uint64_t word = load_u64(*at) ^ 0x3030303030303030;
	uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
	unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;

	if (!count)
		return 0;
	*value = *value * powers_of_ten[count] + join_eight_digits(word << (64 - 8 * count));
	*at += count;
	return count;
}

/*
 * Reads 1 to 19 digits, and any point and fraction, times 10^places and rounded. `places` is below
 * 8. A byte that is neither must come, with slack after it. Returns where that is, or NULL.
 */
ALWAYS_INLINE const char *
take_decimal(const char *at, unsigned places, int128 *value)
{
	uint64_t whole = 0;
	uint64_t fraction = 0;
	unsigned digits = take_eight_digits(&at, &whole);

	if (digits == 8 && (digits += take_eight_digits(&at, &whole)) == 16)
		digits += take_eight_digits(&at, &whole);
	if (!digits || digits > 19)
		return NULL;
	if (*at == '.') {
		uint32_t unit = powers_of_ten[8 - places];

		at++;
		digits = take_eight_digits(&at, &fraction);
		fraction = ((uint32_t)fraction * powers_of_ten[8 - digits] + unit / 2) / unit;
		for (uint64_t ignored = 0; digits == 8;)
			digits = take_eight_digits(&at, &ignored);
	}
	*value = (int128)((uint128)whole * powers_of_ten[places] + fraction);
	return at;
}

/*
 * The same for `len` bytes that are known to be 1 to 16 digits, and any point and fraction.
 * `places` is below 7.
 */
ALWAYS_INLINE int128
decimal_value(const char *at, unsigned digits, unsigned len, unsigned places)
{
	uint64_t whole = value_of_digits(at, digits > 8 ? digits - 8 : digits);
	uint32_t unit = powers_of_ten[8 - places];
	unsigned decimals = MIN(len - digits - (len > digits), 7U);
	uint64_t fraction =
	    (load_u64(at + digits + 1) ^ 0x3030303030303030) & ((1ULL << 8 * decimals) - 1);

	if (digits > 8)
		whole = whole * powers_of_ten[8] + value_of_digits(at + digits - 8, 8);
	return (int128)((uint128)whole * powers_of_ten[places] +
	    (join_eight_digits(fraction) + unit / 2) / unit);
}

#endif
