#include "json/json.h"

#include "base/number.h"
#include "base/utf8.h"

int32_t
json_code_unit(struct str text)
{
	int32_t unit = 0;

	if (text.len < 6 || !str_starts(text, STR("\\u")))
		return -1;
	for (size_t i = 2; i < 6; i++) {
		if (hex_value(text.ptr[i]) < 0)
			return -1;
		unit = unit << 4 | hex_value(text.ptr[i]);
	}
	return unit;
}

/* Consumes the escape that starts *text. A lone surrogate keeps its value, as three bytes. */
static char *
put_unescaped(char *to, struct str *text)
{
	static const char letters[] = "\"\\/bfnrt";
	static const char meanings[] = "\"\\/\b\f\n\r\t";
	int32_t code = json_code_unit(*text);

	if (code < 0) {
		const char *known =
		    text->len > 1 ? memchr(letters, text->ptr[1], sizeof letters - 1) : NULL;

		*to = (char)(known ? meanings[known - letters] : '\\');
		*text = str_after(*text, known ? 2 : 1);
		return to + 1;
	}
	*text = str_after(*text, 6);

	int32_t low = json_code_unit(*text);
	if (code >= 0xd800 && code < 0xdc00 && low >= 0xdc00 && low < 0xe000) {
		code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
		*text = str_after(*text, 6);
	}
	return put_utf8(to, (uint32_t)code);
}

struct str
json_unescape(struct str text, struct buf *scratch)
{
	const char *escape = text.len ? memchr(text.ptr, '\\', text.len) : NULL;

	if (!escape)
		return text;
	scratch->len = 0;

	char *to = buf_room(scratch, text.len);
	if (!to)
		return STR("");
	do {
		size_t plain = (size_t)(escape - text.ptr);

		to = put_bytes(to, text.ptr, plain);
		text = str_after(text, plain);
		to = put_unescaped(to, &text);
	} while ((escape = memchr(text.ptr, '\\', text.len)));
	buf_commit(scratch, put_bytes(to, text.ptr, text.len));
	return buf_str(scratch);
}

static char *
put_ascii_escape(char *to, char byte)
{
	static const char bytes[] = "\"\\\n\r\t";
	const char *known = memchr(bytes, byte, sizeof bytes - 1);

	*to++ = '\\';
	if (!known)
		return put_hex_byte(PUT(to, "u00"), byte);
	*to = "\"\\nrt"[known - bytes];
	return to + 1;
}

char *
json_put_string(char *at, struct str bytes, size_t *replaced)
{
	*at++ = '"';
	for (size_t len; bytes.len; bytes = str_after(bytes, len)) {
		char first = *bytes.ptr;

		len = 1;
		if (first >= ' ' && first <= '~' && first != '"' && first != '\\') {
			*at++ = first;
		} else if (!(len = utf8_length(bytes))) {
			at = PUT(at, UTF8_REPLACEMENT);
			len = 1;
			++*replaced;
		} else if (len == 1 || !utf8_printable_length(bytes)) {
			/* A C1 control is 0xc2, and then its code. */
			at = put_ascii_escape(at, bytes.ptr[len - 1]);
		} else {
			at = put_bytes(at, bytes.ptr, len);
		}
	}
	return PUT(at, "\"");
}

size_t
json_add_string(struct buf *to, struct str bytes)
{
	char *at = buf_room(to, 6 * bytes.len + 2);
	size_t replaced = 0;

	if (at)
		buf_commit(to, json_put_string(at, bytes, &replaced));
	return replaced;
}

struct str
json_next_piece(struct str *rest)
{
	const char *end = rest->ptr + rest->len;
	const char *start = rest->ptr;

	while (start < end && (*start == ',' || json_is_blank(*start)))
		start++;
	if (start == end)
		return (struct str){0};

	const char *at = start + 1;
	if (*start == '"') {
		while (at < end && *at != '"')
			at += *at == '\\' && at + 1 < end ? 2 : 1;
		if (at++ == end)
			return (struct str){0};
	} else if (!json_opens(*start) && !json_closes(*start) && *start != ':') {
		while (at < end && *at != ',' && !json_is_blank(*at) && !json_closes(*at))
			at++;
	}
	*rest = str_between(at, end);
	return str_between(start, at);
}

/* Commas are made anew, since jsmn lets them be missing or spare. */
void
json_add_container(struct buf *to, struct str text, json_scalar_writer *scalar, void *context)
{
	bool after_value = false;

	for (struct str piece; (piece = json_next_piece(&text)).len;) {
		char first = *piece.ptr;

		if (after_value && first != ':' && !json_closes(first))
			buf_add_byte(to, ',');
		after_value = first != ':' && !json_opens(first);
		if (first == '"')
			scalar(
			    context, to, (struct str){piece.ptr + 1, piece.len - 2}, JSMN_STRING);
		else if (after_value && !json_closes(first))
			scalar(context, to, piece, JSMN_PRIMITIVE);
		else
			buf_add_byte(to, first);
	}
}
