#include "format/jfr/cursor.h"

#include "base/utf8.h"

#define HIGH_SURROGATES 0xd800
#define LOW_SURROGATES 0xdc00
#define SURROGATE_LEAD '\xed' /* starts each of them in UTF-8 */

struct jfr_string
jfr_read_string(struct jfr_cursor *cursor)
{
	uint64_t encoding = jfr_byte(cursor);
	struct jfr_string string = {
	    (enum jfr_encoding)(encoding <= JFR_LATIN1 ? encoding : jfr_spoil(cursor))};

	if (string.encoding == JFR_POOLED)
		string.key = jfr_number(cursor);
	if (string.encoding < JFR_UTF8)
		return string;

	size_t count = jfr_count(cursor);
	const char *start = cursor->at;
	if (string.encoding != JFR_UTF16)
		cursor->at += count;
	while (string.encoding == JFR_UTF16 && count--)
		(void)jfr_number(cursor);
	string.bytes = str_between(start, cursor->at);
	return string;
}

static void
add_character(struct buf *to, uint32_t code_point)
{
	char bytes[4 + SCAN_SLACK] = {0};

	text_add_bytes(to, str_between(bytes, put_utf8(bytes, code_point)));
}

/* The character that two halves stand for, or 0. */
static uint32_t
join_surrogates(uint32_t high, uint32_t low)
{
	high -= HIGH_SURROGATES;
	low -= LOW_SURROGATES;
	return (high | low) < 1024 ? 0x10000 + (high << 10 | low) : 0;
}

static void
add_utf16(struct buf *to, struct jfr_cursor units)
{
	while (units.at != units.end) {
		uint16_t unit = (uint16_t)jfr_number(&units);
		struct jfr_cursor after = units;
		uint32_t joined = join_surrogates(unit, (uint16_t)jfr_number(&after));

		add_character(to, joined ? joined : unit);
		if (joined)
			units = after;
	}
}

static uint32_t
surrogate_at(const char *bytes)
{
	return *bytes == SURROGATE_LEAD
	    ? 0xd000 | ((uint8_t)bytes[1] & 63U) << 6 | ((uint8_t)bytes[2] & 63U)
	    : 0;
}

/* The JVM spells a character past U+FFFF as its two halves, of three bytes each. */
static void
add_java_utf8(struct buf *to, struct str bytes)
{
	for (struct str rest = bytes;
	     (rest = str_find(rest, STR_OF((char){SURROGATE_LEAD}))).len >= 6;) {
		uint32_t joined =
		    join_surrogates(surrogate_at(rest.ptr), surrogate_at(rest.ptr + 3));

		if (joined) {
			text_add_bytes(to, str_between(bytes.ptr, rest.ptr));
			add_character(to, joined);
			bytes = str_after(rest, 6);
		}
		rest = joined ? bytes : str_after(rest, 1);
	}
	text_add_bytes(to, bytes);
}

void
jfr_add_string(struct buf *to, const struct jfr_string *string)
{
	if (string->encoding == JFR_UTF8)
		add_java_utf8(to, string->bytes);
	if (string->encoding == JFR_UTF16)
		add_utf16(to, jfr_cursor_over(string->bytes));
	for (size_t i = 0; string->encoding == JFR_LATIN1 && i < string->bytes.len; i++)
		add_character(to, (uint8_t)string->bytes.ptr[i]);
}
