#include "format/otlp/scalars.h"

#include "base/decimal.h"
#include "base/number.h"
#include "base/table.h"

#define WORD_DIGITS 16

static scan_block
find_non_hex(scan_block block)
{
	scan_block folded = block | 0x20;

	return find_non_digit(block) & ((folded < 'a') | (folded > 'f'));
}

/* Of eight hex digits. */
static inline uint64_t
join_hex(const char *digits)
{
	uint64_t word = __builtin_bswap64(load_u64(digits));

	word = (word & 0x0f0f0f0f0f0f0f0f) + 9 * (word >> 6 & 0x0101010101010101);
	word = (word | word >> 4) & 0x00ff00ff00ff00ff;
	word = (word | word >> 8) & 0x0000ffff0000ffff;
	return (uint32_t)(word | word >> 16);
}

static bool
read_hex(struct str text, size_t size, uint64_t *words)
{
	char padded[OTLP_TRACE_WORDS * WORD_DIGITS];
	size_t len = size * WORD_DIGITS;
	const char *digits = text.ptr;

	if (text.len > len || scan(text.ptr, text.len, find_non_hex) < text.len)
		return false;
	if (text.len < len) {
		memset(padded, '0', sizeof padded);
		put_bytes(padded + len - text.len, text.ptr, text.len);
		digits = padded;
	}
	for (size_t i = 0; i < size; i++, digits += WORD_DIGITS)
		words[i] = join_hex(digits) << 32 | join_hex(digits + WORD_DIGITS / 2);
	return true;
}

/* In either alphabet; -1 for any other byte. */
static int
base64_value(char byte)
{
	if (is_letter(byte))
		return byte < 'a' ? byte - 'A' : byte - 'a' + 26;
	if (is_digit(byte))
		return byte - '0' + 52;
	if (byte == '+' || byte == '-')
		return 62;
	return byte == '/' || byte == '_' ? 63 : -1;
}

/* A word takes 11 digits and one "=", and two take twice that. The last digit has spare bits. */
static bool
read_base64(struct str text, size_t size, uint64_t *words)
{
	size_t last = 11 * size - 1;
	unsigned spare = 2 * (unsigned)size;
	uint128 bits = 0;

	if (text.len != 12 * size || text.ptr[last + 1] != '=')
		return false;
	for (size_t i = 0; i <= last; i++) {
		int value = base64_value(text.ptr[i]);

		if (value < 0)
			return false;
		bits = i < last ? bits << 6 | (unsigned)value
				: bits << (6 - spare) | (unsigned)value >> spare;
	}
	words[0] = (uint64_t)(bits >> 64);
	words[size - 1] = (uint64_t)bits;
	return true;
}

bool
otlp_read_id(struct str text, enum otlp_id_size size, uint64_t *words)
{
	if (read_hex(str_starts(text, STR("0x")) ? str_after(text, 2) : text, size, words) ||
	    read_base64(text, size, words))
		return true;
	for (size_t i = 0; i < size; i++)
		words[i] = stable_hash(text, i);
	return false;
}

/* Consumes a number within some bounds, and the mark after it. */
static bool
take_part(struct str *text, uint64_t least, uint64_t most, char mark, uint64_t *part)
{
	if (!str_take_number(text, 10, part) || *part < least || *part > most || !text->len ||
	    *text->ptr != mark)
		return false;
	*text = str_after(*text, 1);
	return true;
}

static bool
read_date(struct str text, int128 *ns)
{
	const uint64_t days_before_1970 = 719468;
	uint64_t year, month, day, hour, minute;

	if (!take_part(&text, 1970, 9999, '-', &year) || !take_part(&text, 1, 12, '-', &month) ||
	    !take_part(&text, 1, 31, 'T', &day) || !take_part(&text, 0, 23, ':', &hour) ||
	    !take_part(&text, 0, 59, ':', &minute) || !str_ends(text, STR("Z")) ||
	    !parse_scaled(str_without(text, STR("Z")), 9, ns))
		return false;

	/* Years start in March here, so that a leap day comes last. */
	year -= month < 3;
	day += 365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5;
	*ns += (int128)(((day - 1 - days_before_1970) * 24 + hour) * 60 + minute) * 60000000000;
	return true;
}

bool
otlp_read_time(struct str text, uint64_t *ns)
{
	int128 value;

	if (!text.len ||
	    (take_decimal(text.ptr, 0, &value) != text.ptr + text.len && !read_date(text, &value) &&
		!parse_scaled(text, 0, &value)))
		return false;
	*ns = (uint64_t)value;
	return value >= 0 && value <= INT64_MAX;
}

/* In the order of their numbers, from 1. */
static const struct {
	struct text name, in_capitals;
} kinds[] = {{TEXT_INIT("internal"), TEXT_INIT("INTERNAL")},
    {TEXT_INIT("server"), TEXT_INIT("SERVER")}, {TEXT_INIT("client"), TEXT_INIT("CLIENT")},
    {TEXT_INIT("producer"), TEXT_INIT("PRODUCER")}, {TEXT_INIT("consumer"), TEXT_INIT("CONSUMER")}};

uint8_t
otlp_read_kind(struct str text)
{
	if (text.len == 1)
		return (unsigned)(*text.ptr - '1') < COUNT_OF(kinds) ? (uint8_t)(*text.ptr - '1')
								     : 0;
	for (size_t kind = 1; kind < COUNT_OF(kinds); kind++) {
		if (str_ends(text, text_str(kinds[kind].in_capitals)))
			return (uint8_t)kind;
	}
	return 0;
}

struct text
otlp_kind_name(uint8_t kind)
{
	return kinds[kind].name;
}
