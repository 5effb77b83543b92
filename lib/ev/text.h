/*
 * Text as an event carries it: any bytes, in the one escaped spelling that ev(5) gives them.
 *
 * So a text is valid UTF-8 with no control character, equal bytes are equal texts, and a filter
 * can pass one on untouched. Its memory has slack for scan(). The zero value is empty.
 */
#ifndef EV_TEXT_H
#define EV_TEXT_H

#include "base/buf.h"
#include "base/scan.h"

struct text {
	const char *ptr;
	size_t len;
};

/* For a literal that needs no escape. */
#define TEXT_INIT(literal) \
	{ \
		literal "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", sizeof(literal) - 1 \
	}
#define TEXT(literal) ((struct text)TEXT_INIT(literal))

/* The spelling, escapes and all. */
static inline struct str
text_str(struct text text)
{
	return (struct str){text.ptr, text.len};
}

/* For a spelling that came from a text, and has slack: one kept in a buf or a table, say. */
static inline struct text
text_trusted(struct str spelling)
{
	return (struct text){spelling.ptr, spelling.len};
}

/* The contents of a buf to which only texts were added. */
static inline struct text
text_in(const struct buf *buf)
{
	return text_trusted(buf_str(buf));
}

/*
 * A copy of a text that was just stored. gcc would load both members at once, and the processor
 * cannot take that from two stores until all earlier ones have reached the cache.
 */
static inline struct text
text_fresh(const struct text *text)
{
	size_t len = text->len;

	__asm__("" : "+r"(len));
	return (struct text){text->ptr, len};
}

static inline struct text
text_after(struct text text, size_t skipped)
{
	return text_trusted(str_after(text_str(text), skipped));
}

/* How many bytes two texts start with alike. */
static inline size_t
text_common_length(struct text a, struct text b)
{
	size_t len = MIN(a.len, b.len);

	for (size_t at = 0; at < len; at += SCAN_WIDTH) {
		unsigned differ = scan_bits(scan_load(a.ptr + at) != scan_load(b.ptr + at));

		if (differ)
			return MIN(at + (size_t)__builtin_ctz(differ), len);
	}
	return len;
}

static inline bool
text_equal(struct text a, struct text b)
{
	if (a.len != b.len)
		return false;
	for (size_t at = 0; at < a.len; at += SCAN_WIDTH) {
		unsigned alike = scan_bits(scan_load(a.ptr + at) == scan_load(b.ptr + at));

		if (alike != (1U << SCAN_WIDTH) - 1)
			return at + (size_t)__builtin_ctz(~alike) >= a.len;
	}
	return true;
}

static inline char *
put_text(char *to, struct text text)
{
	return put_padded(to, text.ptr, text.len);
}

static inline void
text_add(struct buf *to, struct text text)
{
	char *at = buf_room(to, text.len);

	if (at)
		buf_commit(to, put_text(at, text));
}

/* Makes `store` hold a copy, and returns the copy. */
static inline struct text
text_keep(struct buf *store, struct text text)
{
	store->len = 0;
	text_add(store, text);
	return text_in(store);
}

void text_add_bytes(struct buf *to, struct str bytes);
void text_add_uint(struct buf *to, uint64_t value);
void text_add_int(struct buf *to, int64_t value);

/* Makes `store` hold the text for any bytes, and returns it. */
static inline struct text
text_of(struct buf *store, struct str bytes)
{
	store->len = 0;
	text_add_bytes(store, bytes);
	return text_in(store);
}

/* The bytes that a text stands for: the text itself, or else the contents of scratch. */
struct str text_bytes(struct text text, struct buf *scratch);

/* Appends the bytes that any spelling stands for. False at an unknown escape. */
MUST_USE bool text_unescape(struct str spelling, struct buf *to);

/* Bytes that may need an escape, or are one. */
static inline scan_block
find_unplain(scan_block block)
{
	return (block < ' ') | (block == '\\') | (block == 0x7f);
}

/* Consumes one of several lines of text, and its newline if it has one. */
static inline struct text
text_take_line(struct str *lines)
{
	const char *newline = lines->len ? memchr(lines->ptr, '\n', lines->len) : NULL;
	struct text line = {lines->ptr, newline ? (size_t)(newline - lines->ptr) : lines->len};

	if (lines->len)
		*lines = str_after(*lines, line.len + (newline != NULL));
	return line;
}

#endif
