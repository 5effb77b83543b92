#include "format/chrome/write/args.h"

#include <math.h>

#include "ev/value.h"

#define LARGEST_EXACT_INTEGER (1ULL << 53)
#define EXACT_DIGITS 15

/* Perfetto garbles a number with more digits than this on one side of the point. */
#define MOST_DIGITS 18

/* A field gains four marks. A number gains two quotes if it has 16 digits or an exponent. */
size_t
chrome_count_room(struct text fields)
{
	size_t room = fields.len + fields.len / 8;

	for (const char *at = fields.ptr; at < fields.ptr + fields.len; at++)
		room += *at == '\t' ? 4 : *at == '"' || *at == '\\' || (*at | 0x20) == 'e' ? 2 : 0;
	return room;
}

char *
chrome_put_escaped(struct args_writer *writer, char *to, struct text text)
{
	size_t replaced = 0;

	to = json_put_string(to, text_bytes(text, &writer->bytes), &replaced);
	writer->bad_texts += replaced > 0;
	return to;
}

/* A small double can have too many places only because of its zeros: 0.001234... is 1234...e-21. */
static char *
put_without_zeros(char *to, struct str sign, struct str places)
{
	struct str digits = places;

	while (digits.len > 1 && *digits.ptr == '0')
		digits = str_after(digits, 1);
	if (str_digits(digits).len != digits.len || digits.len > MOST_DIGITS)
		return NULL;
	to = put_bytes(put_bytes(to, sign.ptr, sign.len), digits.ptr, digits.len);
	return put_uint(PUT(to, "e-"), places.len);
}

/* A number that a viewer would change is written as a string. */
static char *
put_number(char *to, struct str number)
{
	struct str sign = {number.ptr, *number.ptr == '-'};
	struct str rest = str_after(number, sign.len);
	struct str whole = str_digits(rest);
	uint64_t integer;
	double real;
	bool exact;

	rest = str_after(rest, whole.len);
	if (!rest.len) {
		exact = parse_uint(whole, &integer) && integer <= LARGEST_EXACT_INTEGER;
	} else {
		rest = str_after(rest, *rest.ptr == '.');

		size_t places = str_digits(rest).len;
		char *end;
		if (places > MOST_DIGITS && *whole.ptr == '0' &&
		    (end = put_without_zeros(to, sign, rest)))
			return end;
		exact = whole.len <= MOST_DIGITS && places <= MOST_DIGITS &&
		    (places == rest.len || (parse_double(number, &real) && isfinite(real)));
	}
	if (exact)
		return put_bytes(to, number.ptr, number.len);
	return PUT(put_bytes(PUT(to, "\""), number.ptr, number.len), "\"");
}

static void
add_inner_scalar(void *context, struct buf *to, struct str text, jsmntype_t type)
{
	struct args_writer *writer = context;
	char *at;

	if (type == JSMN_STRING)
		writer->bad_texts += json_add_string(to, json_unescape(text, &writer->inner)) > 0;
	else if (!json_number_length(text))
		buf_add(to, text);
	else if ((at = buf_room(to, text.len + NUMBER_SIZE)))
		buf_commit(to, put_number(at, text));
}

/* NULL for a value that is written as a string. */
static NOINLINE char *
put_by_type(struct args_writer *writer, char *to, struct text value)
{
	enum ev_type type = ev_value_type(&value);
	struct str bytes;

	if (type == EV_BOOL || type == EV_NULL)
		return put_text(to, value);
	if (type == EV_INTEGER || type == EV_REAL)
		return put_number(to, text_str(value));
	if (type != EV_CONTAINER || !json_is_valid(bytes = text_bytes(value, &writer->bytes)))
		return NULL;

	/* The caller has made room, so this buf never grows. */
	struct buf room = {to, 0, SIZE_MAX, writer->bytes.diag};
	json_add_container(&room, bytes, add_inner_scalar, writer);
	return to + room.len;
}

/* The same. Its own tests settle most values without a call. */
ALWAYS_INLINE char *
put_unless_string(struct args_writer *writer, char *to, struct text value)
{
	if (!value.len ||
	    (value.len > strlen("false") && *value.ptr > '9' && (*value.ptr | 0x20) != '{'))
		return NULL;
	if (*value.ptr == '0' && value.len > 1 && value.ptr[1] == 'x')
		return NULL;
	if (value.len <= EXACT_DIGITS && (*value.ptr != '0' || value.len == 1) &&
	    scan(value.ptr, value.len, find_non_digit) == value.len)
		return put_text(to, value);
	return put_by_type(writer, to, value);
}

/*
 * Sets the length of a key, which an equals sign follows, and copies it on the way. False if the
 * copy is of no use, since the key needs an escape.
 */
ALWAYS_INLINE bool
copy_key(char *to, struct text *key)
{
	for (size_t at = 0;; at += SCAN_WIDTH) {
		scan_block block = scan_load(key->ptr + at);
		unsigned found = scan_bits(find_equals(block) | find_quote_or_backslash(block));

		memcpy(to + at, &block, sizeof block);
		if (found) {
			key->len = at + (unsigned)__builtin_ctz(found);
			break;
		}
	}
	if (key->ptr[key->len] == '=')
		return true;
	key->len = scan_onward(key->ptr, find_equals);
	return false;
}

/* Writes the field that runs from key->ptr to `end`, and sets the key's length. */
ALWAYS_INLINE char *
put_field(struct args_writer *writer, char *to, struct text *key, const char *end)
{
	bool is_attr = *key->ptr == '@';

	*to = '"';
	if (copy_key(to + 1, key))
		to = PUT(to + 1 + key->len, "\":");
	else
		to = PUT(chrome_put_escaped(writer, to, *key), ":");

	struct text value = text_trusted(str_between(key->ptr + key->len + 1, end));
	char *after = NULL;
	if (!is_attr && value.len && *value.ptr == '\'')
		value = text_after(value, 1);
	else if (!is_attr)
		after = put_unless_string(writer, to, value);
	return PUT(after ? after : chrome_put_string(writer, to, value), ",");
}

char *
chrome_put_field(struct args_writer *writer, char *to, const struct ev_field *field)
{
	struct text key = field->key;

	return put_field(writer, to, &key, field->value.ptr + field->value.len);
}

/* It may also be true of a key that is not. */
static inline bool
is_repeated(struct args_writer *writer, uint32_t pass, struct text key)
{
	const unsigned char *bytes = (const unsigned char *)key.ptr;
	size_t hash =
	    key.len * 331 + bytes[0] * 97U + bytes[key.len / 2] * 19U + (bytes - 1)[key.len];
	uint32_t *last_use = &writer->last_use[hash % COUNT_OF(writer->last_use)];
	bool is_used = *last_use == pass;

	*last_use = pass;
	return is_used;
}

/* A bit for each of the first 64 bytes that is a tab, and for the end if it is among them. */
ALWAYS_INLINE uint64_t
find_ends(const char *bytes, size_t len)
{
	uint64_t tabs = 0;

#pragma GCC unroll 4
	for (size_t at = 0; at < 64; at += SCAN_WIDTH)
		tabs |= (uint64_t)scan_bits(find_tab(scan_load(bytes + MIN(at, len)))) << at;

	uint64_t end = len < 64 ? 1ULL << len : 0;
	return (tabs & (end - 1)) | end;
}

/* The ends of fields are found ahead, so that the processor can work on several at once. */
char *
chrome_put_args(struct args_writer *writer, char *to, struct text fields)
{
	uint32_t pass = ++writer->pass;
	struct text key = {fields.ptr + 1};

	to = PUT(to, CHROME_ARGS);
	for (size_t at = 1; at <= fields.len; at += 64) {
		for (uint64_t ends = find_ends(fields.ptr + at, fields.len - at); ends;
		     ends &= ends - 1) {
			const char *end = fields.ptr + at + (unsigned)__builtin_ctzll(ends);

			to = put_field(writer, to, &key, end);
			if (is_repeated(writer, pass, key))
				return NULL;
			key.ptr = end + 1;
		}
	}
	return PUT(to - 1, "}");
}
