/* Writing the packets of one sequence. Events go in time order, each a step from the one before. */
#ifndef FORMAT_PFTRACE_WRITE_WRITER_H
#define FORMAT_PFTRACE_WRITE_WRITER_H

#include <protobuf-c/protobuf-c.h>

#include "ev/text.h"
#include "format/pftrace/numbers.h"
#include "io/output.h"
#include "proto/wire.h"

#define PF_SEQUENCE_ID 1

struct pf_writer {
	struct output *out;
	enum pf_type open_type; /* TYPE_NONE unless an event is open */
	uint64_t open_track;
	struct buf event; /* its further fields */
	uint64_t time; /* of the last event, open or not */
	uint64_t written_time;
	uint64_t anchors;
	uint64_t next_anchor; /* the output's size at which to state the time in full again */
	struct buf scratch;
};

/* Also starts the sequence. */
void pf_writer_open(struct pf_writer *writer, struct output *out);
void pf_writer_close(struct pf_writer *writer);

/* As pf_write_event(), but it stays open until the next, so that flows can join it. */
void pf_open_event(
    struct pf_writer *writer, uint64_t time, enum pf_type type, uint64_t track, struct str fields);

/* Writes the open event, if any. */
void pf_close_event(struct pf_writer *writer);

/* Ties the clock of steps to the trace's. */
COLD void pf_write_anchor(struct pf_writer *writer);

/* A packet that needs no time. It goes before the open event. */
void pf_write_packed(struct pf_writer *writer, uint32_t number, struct str message);
void pf_write_message(struct pf_writer *writer, uint32_t number, const ProtobufCMessage *message);

/* A tag and a varint. */
#define PF_FIELD_SIZE 16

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

/* Starts a message whose length is not yet known, and which end_message() may move by 9 bytes. */
static inline char *
start_message(char *to, uint32_t number)
{
	return put_varint(to, WIRE_TAG(number, WIRE_BYTES)) + 1;
}

COLD char *end_long_message(char *start, const char *end);

static inline char *
end_message(char *start, char *end)
{
	if (end - start >= 0x80)
		return end_long_message(start, end);
	start[-1] = (char)(end - start);
	return end;
}

static inline void
pf_add_number(struct buf *message, uint32_t number, uint64_t value)
{
	char *to = buf_room(message, PF_FIELD_SIZE);

	if (to)
		buf_commit(message, put_number_field(to, number, value));
}

static inline void
pf_add_fixed(struct buf *message, uint32_t number, uint64_t value)
{
	char *to = buf_room(message, PF_FIELD_SIZE);

	if (to)
		buf_commit(message,
		    put_bytes(
			put_varint(to, WIRE_TAG(number, WIRE_FIXED64)), &value, sizeof value));
}

static inline void
pf_add_bytes(struct buf *message, uint32_t number, struct str bytes)
{
	char *to = buf_room(message, PF_FIELD_SIZE + bytes.len);

	if (!to)
		return;
	to = put_length_field(to, number, bytes.len);
	buf_commit(message, bytes.ptr ? put_bytes(to, bytes.ptr, bytes.len) : to);
}

/* Writes an event with some further fields, which have slack. Any open one goes first. */
ALWAYS_INLINE void
pf_write_event(
    struct pf_writer *writer, uint64_t time, enum pf_type type, uint64_t track, struct str fields)
{
	struct output *out = writer->out;

	if (writer->open_type)
		pf_close_event(writer);
	if (output_size(out) >= writer->next_anchor)
		pf_write_anchor(writer);

	uint64_t step = time - writer->written_time;
	char *to = buf_room(&out->buf, 8 * PF_FIELD_SIZE + fields.len);
	if (!to)
		return;
	writer->written_time = writer->time = time;

	char *packet = start_message(to, TRACE_PACKET);
	to = put_number_field(packet, PACKET_SEQUENCE, PF_SEQUENCE_ID);
	to = put_number_field(to, PACKET_FLAGS, FLAG_NEEDS_STATE);
	to = put_unforeseen_varint(put_varint(to, WIRE_TAG(PACKET_TIMESTAMP, WIRE_VARINT)), step);

	char *event = start_message(to, PACKET_EVENT);
	to = put_number_field(put_number_field(event, EVENT_TYPE, type), EVENT_TRACK, track);
	to = end_message(event, put_padded(to, fields.ptr, fields.len));
	buf_commit(&out->buf, end_message(packet, to));
}

/* Appends the bytes that a text stands for to `store`, which must have room: see pf_room_for(). */
ProtobufCBinaryData pf_binary(struct buf *store, struct text text);

/* Empties `store`, and makes sure that it will not move while it takes this many bytes. */
MUST_USE static inline bool
pf_room_for(struct buf *store, size_t len)
{
	store->len = 0;
	return buf_room(store, len + 1) != NULL;
}

#endif
