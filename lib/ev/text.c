#include "ev/text.h"

#include "base/number.h"
#include "base/utf8.h"

static const char escaped_bytes[] = "\t\n\r\\";
static const char escape_letters[] = "tnr\\";

static char *
put_escape(char *to, char byte)
{
	const char *known = memchr(escaped_bytes, byte, sizeof escaped_bytes - 1);

	*to++ = '\\';
	if (!known)
		return put_hex_byte(PUT(to, "x"), byte);
	*to = escape_letters[known - escaped_bytes];
	return to + 1;
}

static void
add_escaped(struct buf *to, struct str bytes)
{
	char *at = buf_room(to, 4 * bytes.len);

	if (!at)
		return;
	for (size_t len; bytes.len; bytes = str_after(bytes, len)) {
		char first = *bytes.ptr;

		len = 1;
		if (first >= ' ' && first <= '~' && first != '\\') {
			*at++ = first;
		} else if (first != '\\' && (len = utf8_printable_length(bytes)) > 0) {
			at = put_bytes(at, bytes.ptr, len);
		} else {
			at = put_escape(at, first);
			len = 1;
		}
	}
	buf_commit(to, at);
}

/* Copies 16 bytes or more, which need no slack, and says whether all are plain. */
static inline bool
copy_if_plain(char *to, struct str bytes)
{
	size_t last = bytes.len - SCAN_WIDTH;
	scan_block block = scan_load(bytes.ptr + last);
	scan_block found = find_unplain(block);

	memcpy(to + last, &block, sizeof block);
	for (size_t at = 0; at < last; at += SCAN_WIDTH) {
		block = scan_load(bytes.ptr + at);
		found |= find_unplain(block);
		memcpy(to + at, &block, sizeof block);
	}
	return !scan_bits(found);
}

/* The same for 4 to 15, as four words that overlap. */
static inline bool
copy_short_if_plain(char *to, struct str bytes)
{
	typedef uint32_t words __attribute__((vector_size(SCAN_WIDTH)));
	size_t inner = bytes.len / 8 * 4;
	size_t places[] = {0, inner, bytes.len - 4 - inner, bytes.len - 4};
	words all;

#pragma GCC unroll 4
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		uint32_t word = all[i] = load_u32(bytes.ptr + places[i]);

		memcpy(to + places[i], &word, sizeof word);
	}
	return !scan_bits(find_unplain((scan_block)all));
}

void
text_add_bytes(struct buf *to, struct str bytes)
{
	char *at = buf_room(to, bytes.len);

	if (!at)
		return;
	if (bytes.len >= SCAN_WIDTH ? copy_if_plain(at, bytes)
				    : bytes.len >= 4 && copy_short_if_plain(at, bytes)) {
		to->len += bytes.len;
		return;
	}
	/* The copy has the slack that the original may lack. */
	put_bytes(at, bytes.ptr, bytes.len);

	size_t plain = scan(at, bytes.len, find_unplain);
	to->len += plain;
	if (plain < bytes.len)
		add_escaped(to, str_after(bytes, plain));
}

void
text_add_uint(struct buf *to, uint64_t value)
{
	char *at = buf_room(to, NUMBER_SIZE);

	if (at)
		buf_commit(to, put_uint(at, value));
}

void
text_add_int(struct buf *to, int64_t value)
{
	char *at = buf_room(to, NUMBER_SIZE);

	if (at)
		buf_commit(to, put_int(at, value));
}

bool
text_unescape(struct str spelling, struct buf *to)
{
	char *at = buf_room(to, spelling.len);

	for (size_t i = 0; at && i < spelling.len; i++) {
		const char *from = spelling.ptr + i;
		size_t left = spelling.len - i;
		const char *known;

		if (*from != '\\') {
			*at++ = *from;
		} else if (left >= 2 && from[1] && (known = strchr(escape_letters, from[1]))) {
			*at++ = escaped_bytes[known - escape_letters];
			i++;
		} else if (left >= 4 && from[1] == 'x' && hex_value(from[2]) >= 0 &&
		    hex_value(from[3]) >= 0) {
			*at++ = (char)(hex_value(from[2]) * 16 + hex_value(from[3]));
			i += 3;
		} else {
			return false;
		}
	}
	if (at)
		buf_commit(to, at);
	return true;
}

struct str
text_bytes(struct text text, struct buf *scratch)
{
	if (scan(text.ptr, text.len, find_backslash) == text.len)
		return text_str(text);
	scratch->len = 0;
	return text_unescape(text_str(text), scratch) ? buf_str(scratch) : text_str(text);
}
