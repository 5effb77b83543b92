#include "ev/value.h"

#include "ev/ev.h"

static enum ev_type
type_of_word(struct str word)
{
	if (word.len < 3 || word.len > 5)
		return EV_TEXT;
	if (str_equal(word, STR("true")) || str_equal(word, STR("false")))
		return EV_BOOL;
	if (str_equal(word, STR("null")))
		return EV_NULL;
	if (str_equal(word, STR("nan")) || str_equal(word, STR("inf")) ||
	    str_equal(word, STR("-inf")))
		return EV_NONFINITE;
	return EV_TEXT;
}

static scan_block
find_non_hex(scan_block block)
{
	scan_block lower = block | 0x20;

	return find_non_digit(block) & ((lower < 'a') | (lower > 'f'));
}

static enum ev_type
type_of_numeral(struct text value)
{
	size_t sign = *value.ptr == '-';
	size_t digits = scan(value.ptr + sign, value.len - sign, find_non_digit);

	if (!digits)
		return type_of_word(text_str(value));
	if (sign + digits == value.len)
		return digits == 1 || value.ptr[sign] != '0' ? EV_INTEGER : EV_TEXT;
	if (value.len > 2 && str_starts(text_str(value), STR("0x")))
		return scan(value.ptr + 2, value.len - 2, find_non_hex) == value.len - 2
		    ? EV_ADDRESS
		    : EV_TEXT;
	return json_number_length(text_str(value)) == value.len ? EV_REAL : EV_TEXT;
}

enum ev_type
ev_value_type(struct text *value)
{
	if (!value->len || *value->ptr == '\'') {
		*value = ev_unquoted(*value);
		return EV_TEXT;
	}
	if (is_digit(*value->ptr) || *value->ptr == '-')
		return type_of_numeral(*value);
	if (*value->ptr == '[' || *value->ptr == '{')
		return EV_CONTAINER;
	return type_of_word(text_str(*value));
}

/* The first digit is in the lowest byte. */
static uint64_t
join_nibbles(uint64_t bytes)
{
	bytes = (bytes << 4 | bytes >> 8) & 0x00ff00ff00ff00ff;
	bytes = (bytes << 8 | bytes >> 16) & 0x0000ffff0000ffff;
	return (bytes << 16 | bytes >> 32) & 0xffffffff;
}

/* All digits are read at once, since a branch on each would be mispredicted. */
bool
ev_value_is_address(struct text value, uint64_t *address)
{
	if (value.len <= 2 || !str_starts(text_str(value), STR("0x")))
		return false;

	size_t count = value.len - 2;
	if (count > SCAN_WIDTH)
		return parse_hex(text_str(value), address);

	scan_block digits = scan_load(value.ptr + 2);
	scan_block nibbles = ((digits & 15) + ((digits > '9') & 9)) & scan_first(count);
	*address = (join_nibbles(load_u64(&nibbles)) << 32 |
		       join_nibbles(load_u64((char *)&nibbles + 8))) >>
	    4 * (SCAN_WIDTH - count);
	return !scan_bits(find_non_hex(digits) & scan_first(count));
}

json_token *
ev_value_json(struct text value, struct json *json, struct buf *scratch)
{
	return json_parse_strictly(json, text_bytes(value, scratch));
}

bool
ev_value_needs_quote(struct str text)
{
	if (!text.len)
		return false;

	char first = *text.ptr;
	return is_digit(first) || first == '-' || first == '[' || first == '{' || first == '\'' ||
	    type_of_word(text) != EV_TEXT;
}
