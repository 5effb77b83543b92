#include "json/stream.h"

#include "base/limits.h"
#include "base/scan.h"

#define LONGEST_ESCAPE 12

/* A search for the end of a value, which can go on when more bytes arrive. */
struct extent {
	size_t len; /* looked at so far; one more than there is, after a final backslash */
	size_t depth;
	bool primitive, in_string;
	bool held; /* all of the value stays in the window, so it can be looked back at */
};

static scan_block
find_structure(scan_block block)
{
	scan_block folded = block | 0x20; /* brackets become braces */

	return (folded == '{') | (folded == '}') | find_quote_or_backslash(block);
}

static bool
find_primitive_end(struct extent *extent, struct str s)
{
	for (; extent->len < s.len; extent->len++) {
		char byte = s.ptr[extent->len];

		if (json_is_blank(byte) || byte == ',' || byte == ']' || byte == '}')
			return true;
	}
	return false;
}

/*
 * Whether the quote or bracket at an index cannot open a value there, which shows that an earlier
 * quote was not escaped or an earlier object not closed. Only a colon can precede a member's value.
 */
static bool
is_misplaced(struct str s, size_t at, bool in_object)
{
	while (at && json_is_blank(s.ptr[at - 1]))
		at--;

	char before = (char)(at ? s.ptr[at - 1] : ':');
	return before != ':' && (in_object || (before != ',' && before != '[' && before != '{'));
}

/* Needs the zeros that follow an input's window. */
static bool
find_end(struct extent *extent, struct str s)
{
	size_t depth = extent->depth;
	size_t next = extent->len;
	bool in_string = extent->in_string;
	bool astray = false;

	if (extent->primitive)
		return find_primitive_end(extent, s);
	for (size_t block = next; block < s.len; block += SCAN_WIDTH) {
		unsigned found = scan_bits(find_structure(scan_load(s.ptr + block)));

		for (; found; found &= found - 1) {
			size_t at = block + (size_t)__builtin_ctz(found);
			char byte = s.ptr[at];

			if (at < next)
				continue;
			if (byte == '\\') {
				next = at + 1 + in_string;
			} else if (byte == '"') {
				in_string = !in_string;
				astray = in_string && extent->held && is_misplaced(s, at, false);
			} else if (!in_string && (byte | 0x20) == '{') {
				depth++;
				astray = extent->held &&
				    is_misplaced(s, at, depth == 2 && *s.ptr == '{');
			} else if (!in_string) {
				depth--;
			}
			if (astray || (!depth && !in_string)) {
				extent->len = at + 1;
				return true;
			}
		}
	}
	extent->len = MAX(next, s.len);
	extent->depth = depth;
	extent->in_string = in_string;
	return false;
}

static struct extent
start_extent(struct input *in)
{
	int first = json_peek(in);

	return (struct extent){.primitive = first != '{' && first != '[' && first != '"'};
}

bool
json_frame_within(struct input *in, size_t most, struct str *value)
{
	struct extent extent = start_extent(in);

	extent.held = true;
	while (!find_end(&extent, input_window(in))) {
		if (extent.len > most || !input_more(in))
			return false;
	}
	if (extent.len > most)
		return false;
	*value = (struct str){in->at, extent.len};
	in->at += extent.len;
	return true;
}

bool
json_frame(struct input *in, struct str *value)
{
	if (json_frame_within(in, LIMIT_RECORD, value))
		return true;
	if (input_left(in) > LIMIT_RECORD) {
		input_mark(in);
		diag_fail_limit(in->diag, "a JSON value", LIMIT_RECORD);
	}
	return false;
}

bool
json_skip(struct input *in)
{
	struct extent extent = start_extent(in);

	while (!find_end(&extent, input_window(in))) {
		extent.len -= input_left(in);
		in->at = in->end;
		if (!input_more(in))
			return false;
	}
	in->at += extent.len;
	return true;
}

/* The length of the escape that starts the text. That of a high surrogate has its low one too. */
static size_t
escape_length(struct str text)
{
	if (!str_starts(text, STR("\\u")) || !json_is_known_escape(str_after(text, 1)))
		return MIN(text.len, 2);

	struct str next = str_after(text, LONGEST_ESCAPE / 2);
	bool is_high = (text.ptr[2] | 0x20) == 'd' && hex_value(text.ptr[3]) >> 2 == 2;
	return is_high && str_starts(next, STR("\\u")) && json_is_known_escape(str_after(next, 1))
	    ? LONGEST_ESCAPE
	    : LONGEST_ESCAPE / 2;
}

bool
json_string_piece(struct input *in, struct buf *scratch, struct str *bytes)
{
	bool is_last = !input_need(in, LONGEST_ESCAPE);
	struct str window = input_window(in);
	size_t len = 0;

	while ((len += scan(window.ptr + len, window.len - len, find_quote_or_backslash)) <
		window.len &&
	    window.ptr[len] != '"' && (is_last || window.len - len >= LONGEST_ESCAPE))
		len += escape_length(str_after(window, len));
	*bytes = json_unescape((struct str){window.ptr, len}, scratch);
	in->at += len;
	return len > 0;
}

bool
json_key(struct input *in, struct buf *key)
{
	struct str quoted;

	if (json_peek(in) != '"' || !json_frame(in, &quoted))
		return false;

	struct str text = {quoted.ptr + 1, quoted.len - 2};
	key->len = 0;
	if (json_unescape(text, key).ptr == text.ptr)
		buf_add(key, text);
	return json_accept(in, ':');
}
