/* The numbers and strings that records are made of. */
#ifndef FORMAT_JFR_CURSOR_H
#define FORMAT_JFR_CURSOR_H

#include "ev/text.h"

#define JFR_LONGEST_NUMBER 9

/* Once it is bad it has no bytes left, and all that is read is 0. So one check at the end does. */
struct jfr_cursor {
	const char *at, *end;
	bool is_bad;
};

static inline struct jfr_cursor
jfr_cursor_over(struct str bytes)
{
	return (struct jfr_cursor){bytes.ptr, bytes.len ? bytes.ptr + bytes.len : bytes.ptr, false};
}

static inline uint64_t
jfr_spoil(struct jfr_cursor *cursor)
{
	*cursor = (struct jfr_cursor){cursor->end, cursor->end, true};
	return 0;
}

static inline uint64_t
jfr_byte(struct jfr_cursor *cursor)
{
	return cursor->at != cursor->end ? (uint8_t)*cursor->at++ : jfr_spoil(cursor);
}

/* Seven bits in each byte, the lowest first; but all eight in the ninth. */
static inline uint64_t
jfr_number(struct jfr_cursor *cursor)
{
	const char *at = cursor->at;
	uint64_t number = 0;

	for (int shift = 0; at != cursor->end; shift += 7) {
		uint64_t byte = (uint8_t)*at++;

		if (byte < 128 || shift == 7 * (JFR_LONGEST_NUMBER - 1)) {
			cursor->at = at;
			return number | byte << shift;
		}
		number |= (byte - 128) << shift;
	}
	return jfr_spoil(cursor);
}

/* Of things that follow, and take at least a byte each. */
static inline size_t
jfr_count(struct jfr_cursor *cursor)
{
	uint64_t count = jfr_number(cursor);

	return (size_t)(count <= (uint64_t)(cursor->end - cursor->at) ? count : jfr_spoil(cursor));
}

/* With the highest byte first, as floats and the header's numbers are. */
static inline uint64_t
jfr_fixed(struct jfr_cursor *cursor, size_t size)
{
	uint64_t number = 0;

	while (size--)
		number = number << 8 | jfr_byte(cursor);
	return number;
}

enum jfr_encoding { JFR_NULL, JFR_EMPTY, JFR_POOLED, JFR_UTF8, JFR_UTF16, JFR_LATIN1 };

struct jfr_string {
	enum jfr_encoding encoding;
	uint64_t key; /* of a pooled one */
	struct str bytes;
};

struct jfr_string jfr_read_string(struct jfr_cursor *cursor);

/* Appends it as a text. A pooled one adds nothing. */
void jfr_add_string(struct buf *to, const struct jfr_string *string);

#endif
