/*
 * A cursor over protobuf's wire format. It frames containers too big for protobuf-c, which can
 * only unpack a message whole.
 */
#ifndef PROTO_WIRE_H
#define PROTO_WIRE_H

#include "io/input.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

#define WIRE_TAG(number, type) ((number) << 3 | (type))
#define WIRE_VARINT_SIZE 10
#define WIRE_HEAD_SIZE (2 * WIRE_VARINT_SIZE)

struct wire_field {
	uint32_t tag; /* WIRE_TAG() */
	uint64_t value; /* a number's bits, or the length of WIRE_BYTES */
	struct str bytes; /* set by wire_next() only */
};

static inline uint32_t
wire_number(const struct wire_field *field)
{
	return field->tag >> 3;
}

static inline enum wire_type
wire_type(const struct wire_field *field)
{
	return (enum wire_type)(field->tag & 7);
}

/* These three consume from *rest only if they succeed. */
MUST_USE ALWAYS_INLINE bool
wire_varint(struct str *rest, uint64_t *value)
{
	uint64_t sum = 0;

	if (rest->len && !(*rest->ptr & 0x80)) {
		*value = (unsigned char)*rest->ptr;
		*rest = str_after(*rest, 1);
		return true;
	}

	/* Up to eight bytes at once, with no branch on their number. */
	size_t i = 0;
	if (rest->len >= sizeof(uint64_t)) {
		uint64_t word = load_u64(rest->ptr);
		uint64_t ends = ~word & 0x8080808080808080;

		word &= (ends ^ (ends - 1)) & 0x7f7f7f7f7f7f7f7f;
		word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
		word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
		sum = (uint32_t)word | word >> 32 << 28;
		if (ends) {
			*value = sum;
			*rest = str_after(*rest, (size_t)__builtin_ctzll(ends) / 8 + 1);
			return true;
		}
		i = sizeof word;
	}
	for (; i < MIN(rest->len, WIRE_VARINT_SIZE); i++) {
		sum |= (uint64_t)(rest->ptr[i] & 0x7f) << 7 * i;
		if (!(rest->ptr[i] & 0x80)) {
			*rest = str_after(*rest, i + 1);
			*value = sum;
			return true;
		}
	}
	return false;
}

/* A field, but for the body of WIRE_BYTES. */
MUST_USE ALWAYS_INLINE bool
wire_head(struct str *rest, struct wire_field *field)
{
	struct str after = *rest;
	uint64_t tag;

	if (!wire_varint(&after, &tag) || tag < 8 || tag > UINT32_MAX)
		return false;
	field->tag = (uint32_t)tag;

	enum wire_type type = wire_type(field);
	if (type == WIRE_VARINT || type == WIRE_BYTES) {
		if (!wire_varint(&after, &field->value))
			return false;
	} else if (type == WIRE_FIXED64 && after.len >= 8) {
		field->value = load_u64(after.ptr);
		after = str_after(after, 8);
	} else if (type == WIRE_FIXED32 && after.len >= 4) {
		field->value = load_u32(after.ptr);
		after = str_after(after, 4);
	} else {
		return false;
	}
	*rest = after;
	return true;
}

/* A whole field. When it is false, the message was sound only if nothing is left. */
MUST_USE ALWAYS_INLINE bool
wire_next(struct str *rest, struct wire_field *field)
{
	struct str after = *rest;

	if (!wire_head(&after, field))
		return false;

	uint64_t len = wire_type(field) == WIRE_BYTES ? field->value : 0;
	field->bytes = (struct str){after.ptr, (size_t)len};
	if (len > after.len)
		return false;
	*rest = str_after(after, field->bytes.len);
	return true;
}

/* Consumes a tag of one or two bytes, if that comes next. */
MUST_USE ALWAYS_INLINE bool
wire_take_tag(struct str *rest, uint32_t tag)
{
	size_t len = tag < 0x80 ? 1 : 2;

	if (rest->len < len ||
	    (len == 1 ? (unsigned char)*rest->ptr != tag
		      : load_u16(rest->ptr) != ((tag & 0x7f) | 0x80 | tag >> 7 << 8)))
		return false;
	*rest = str_after(*rest, len);
	return true;
}

/* The same for a whole field of bytes, whose length takes at most Perfetto's four bytes. */
MUST_USE ALWAYS_INLINE bool
wire_take_bytes(struct str *rest, uint32_t number, struct str *bytes)
{
	struct str after = *rest;
	uint64_t len;

	if (!wire_take_tag(&after, WIRE_TAG(number, WIRE_BYTES)) || !wire_varint(&after, &len) ||
	    len > after.len || after.ptr - rest->ptr > 5)
		return false;
	*bytes = (struct str){after.ptr, (size_t)len};
	*rest = (struct str){after.ptr + len, after.len - (size_t)len};
	return true;
}

/* wire_head() on an input. It waits for no more bytes than the head has. */
MUST_USE static inline bool
wire_read_head(struct input *in, struct wire_field *field)
{
	do {
		struct str rest = input_window(in);

		if (wire_head(&rest, field)) {
			in->at = rest.ptr;
			return true;
		}
	} while (input_left(in) < (size_t)WIRE_HEAD_SIZE && input_more(in));
	return false;
}

static inline char *
put_varint(char *to, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*to++ = (char)(value | 0x80);
	*to++ = (char)value;
	return to;
}

#endif
