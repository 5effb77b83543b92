/*
 * Writing the packets of one sequence, in time order: each time is a step from the one before, and
 * each text is interned. An event stays open, for flows to join it, until the next one starts.
 */
#ifndef PFTRACE_WRITER_H
#define PFTRACE_WRITER_H

#include <protobuf-c/protobuf-c.h>

#include "base/output.h"
#include "base/table.h"
#include "base/wire.h"
#include "ev/text.h"
#include "pftrace/numbers.h"

#define PF_WRITTEN_KINDS 4

struct pf_writer {
	struct output *out;
	struct buf event; /* the open TrackEvent; empty for none */
	struct buf interned; /* that it is the first to use */
	uint64_t time, written_time;
	uint64_t next_anchor; /* the output's size at which to state the time in full again */

	struct table iids[PF_WRITTEN_KINDS];
	size_t table_bytes;
	uint64_t generation; /* goes up when the iids are forgotten */
	struct buf scratch;
};

/* Also starts the sequence. */
void pf_writer_open(struct pf_writer *writer, struct output *out);
void pf_writer_close(struct pf_writer *writer);

/* Writes the open event, if any, and opens another. Time never goes back. */
void pf_start_event(struct pf_writer *writer, uint64_t time, enum pf_type type, uint64_t track);

/* The same for an end, which is whole as it is. */
void pf_write_end(struct pf_writer *writer, uint64_t time, uint64_t track);

/* Only for use in the open event. */
uint64_t pf_intern(struct pf_writer *writer, enum pf_interned kind, struct text text);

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

static inline size_t
varint_size(uint64_t value)
{
	return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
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
