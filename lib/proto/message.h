/* Reading and writing single fields, of messages too small or too deep for protobuf-c. */
#ifndef PROTO_MESSAGE_H
#define PROTO_MESSAGE_H

#include "base/buf.h"
#include "proto/wire.h"

/* A tag and a varint. */
#define PB_FIELD_SIZE 16

/* The last field with this tag, or zeros. */
static inline struct wire_field
pb_find(struct str message, uint32_t tag)
{
	struct wire_field found = {0};

	for (struct wire_field field; wire_next(&message, &field);) {
		if (field.tag == tag)
			found = field;
	}
	return found;
}

static inline uint64_t
pb_number(struct str message, uint32_t number)
{
	return pb_find(message, WIRE_TAG(number, WIRE_VARINT)).value;
}

/* Its ptr is NULL if the field is absent. */
static inline struct str
pb_bytes(struct str message, uint32_t number)
{
	return pb_find(message, WIRE_TAG(number, WIRE_BYTES)).bytes;
}

/* Consumes up to the next field of bytes with this number. */
MUST_USE static inline bool
pb_next_bytes(struct str *rest, uint32_t number, struct str *bytes)
{
	for (struct wire_field field; wire_next(rest, &field);) {
		if (field.tag == WIRE_TAG(number, WIRE_BYTES)) {
			*bytes = field.bytes;
			return true;
		}
	}
	return false;
}

/* A cursor over the values of a repeated varint, which may be packed or not. */
struct pb_numbers {
	struct str rest;
	uint32_t number;
	struct str packed;
};

MUST_USE static inline bool
pb_next_number(struct pb_numbers *numbers, uint64_t *value)
{
	struct wire_field field;

	while (!wire_varint(&numbers->packed, value)) {
		if (!wire_next(&numbers->rest, &field))
			return false;
		if (field.tag == WIRE_TAG(numbers->number, WIRE_BYTES))
			numbers->packed = field.bytes;
		if (field.tag == WIRE_TAG(numbers->number, WIRE_VARINT)) {
			*value = field.value;
			break;
		}
	}
	return true;
}

/* Whether the bytes are whole fields, to the end. */
static inline bool
pb_is_message(struct str bytes)
{
	for (struct wire_field field; wire_next(&bytes, &field);)
		continue;
	return !bytes.len;
}

static inline float
float_of_bits(uint64_t bits)
{
	uint32_t narrow = (uint32_t)bits;
	float value;

	memcpy(&value, &narrow, sizeof value);
	return value;
}

static inline char *
put_number_field(char *to, uint32_t number, uint64_t value)
{
	return put_varint(put_varint(to, WIRE_TAG(number, WIRE_VARINT)), value);
}

static inline char *
put_length_field(char *to, uint32_t number, size_t len)
{
	return put_varint(put_varint(to, WIRE_TAG(number, WIRE_BYTES)), len);
}

static inline void
pb_add_varint(struct buf *packed, uint64_t value)
{
	char *to = buf_room(packed, WIRE_VARINT_SIZE);

	if (to)
		buf_commit(packed, put_varint(to, value));
}

static inline void
pb_add_number(struct buf *message, uint32_t number, uint64_t value)
{
	char *to = buf_room(message, PB_FIELD_SIZE);

	if (to)
		buf_commit(message, put_number_field(to, number, value));
}

/* The bytes are those of a float or a double. */
static inline void
pb_add_fixed(struct buf *message, uint32_t number, struct str bytes)
{
	enum wire_type type = bytes.len == sizeof(float) ? WIRE_FIXED32 : WIRE_FIXED64;
	char *to = buf_room(message, PB_FIELD_SIZE);

	if (to)
		buf_commit(message,
		    put_bytes(put_varint(to, WIRE_TAG(number, type)), bytes.ptr, bytes.len));
}

static inline void
pb_add_bytes(struct buf *message, uint32_t number, struct str bytes)
{
	char *to = buf_room(message, PB_FIELD_SIZE + bytes.len);

	if (to)
		buf_commit(message,
		    put_bytes(put_length_field(to, number, bytes.len), bytes.ptr, bytes.len));
}

/* Appends a message as a field of another, and empties it for the next. */
static inline void
pb_move(struct buf *outer, uint32_t number, struct buf *message)
{
	pb_add_bytes(outer, number, buf_str(message));
	message->len = 0;
}

#endif
