#include "format/chrome/write/plain_fields.h"

#include "ev/value.h"
#include "format/chrome/write/args.h"

static inline scan_block
find_key_end(scan_block block)
{
	return find_equals(block) | find_quote_or_backslash(block);
}

static inline scan_block
find_value_end(scan_block block)
{
	return find_tab(block) | find_quote_or_backslash(block);
}

/* Copies up to the first byte that passes the test, or to `end`, and returns the length. */
ALWAYS_INLINE size_t
copy_until(char *to, const char *from, const char *end, scan_test *test)
{
	size_t left = (size_t)(end - from);

	for (size_t at = 0;; at += SCAN_WIDTH) {
		scan_block block = scan_load(from + at);
		unsigned found = scan_bits(test(block));

		memcpy(to + at, &block, sizeof block);
		if (found || at + SCAN_WIDTH >= left)
			return MIN(at + (size_t)__builtin_ctz(found | 1U << SCAN_WIDTH), left);
	}
}

/* It may also be true of a key that is not. */
static inline bool
is_repeated(struct plain_fields *plain, const char *key, size_t len)
{
	const unsigned char *bytes = (const unsigned char *)key;
	size_t hash = len * 331 + bytes[0] * 97U + bytes[len / 2] * 19U + (bytes - 1)[len];
	uint32_t *last_use = &plain->last_use[hash % COUNT_OF(plain->last_use)];
	bool is_used = *last_use == plain->event;

	*last_use = plain->event;
	return is_used;
}

enum spelling { AS_STRING, AS_IT_IS, NOT_PLAIN };

static NOINLINE enum spelling
spelling_by_type(struct text value)
{
	enum ev_type type = ev_value_type(&value);

	if (type == EV_CONTAINER)
		return NOT_PLAIN;
	if (type == EV_INTEGER || type == EV_REAL)
		return chrome_is_short_number(value) ? AS_IT_IS : NOT_PLAIN;
	return type == EV_BOOL || type == EV_NULL ? AS_IT_IS : AS_STRING;
}

/* The first tests settle most values without a call. */
static inline enum spelling
spelling_of(struct text value)
{
	if (!value.len ||
	    (value.len > strlen("false") && (*value.ptr & ~0x20) != '[' && *value.ptr > '9'))
		return AS_STRING;
	if (value.len <= CHROME_EXACT_DIGITS && (*value.ptr != '0' || value.len == 1) &&
	    scan(value.ptr, value.len, find_non_digit) == value.len)
		return AS_IT_IS;
	return spelling_by_type(value);
}

/* Writes the argument after the tab at *at, and consumes it. NULL if it is not plain. */
ALWAYS_INLINE char *
put_arg(struct plain_fields *plain, char *to, const char **at, const char *end)
{
	const char *key = *at + 1;
	size_t key_len = copy_until(to + 1, key, end, find_key_end);

	if (key[key_len] != '=' || *key == '@' || is_repeated(plain, key, key_len))
		return NULL;
	*to = '"';
	to = PUT(to + 1 + key_len, "\":\"");

	struct text value = {key + key_len + 1, 0};
	bool is_quoted = value.ptr < end && *value.ptr == '\'';
	value.ptr += is_quoted;
	value.len = copy_until(to, value.ptr, end, find_value_end);
	*at = value.ptr + value.len;
	if (*at < end && **at != '\t')
		return NULL;

	enum spelling spelling = is_quoted ? AS_STRING : spelling_of(value);
	if (spelling == AS_STRING)
		return PUT(to + value.len, "\",");
	return spelling == AS_IT_IS ? PUT(put_text(to - 1, value), ",") : NULL;
}

bool
plain_fields_take_args(struct plain_fields *plain, struct text fields)
{
	char *to = PUT(plain->room, ",\"args\":{");

	if (fields.len > PLAIN_MOST_BYTES)
		return false;
	plain->event++;
	for (const char *at = fields.ptr, *end = at + fields.len; at < end;) {
		if (!(to = put_arg(plain, to, &at, end)))
			return false;
	}
	to[-1] = '}';
	plain->args = text_trusted(str_between(plain->room, to));
	return true;
}
