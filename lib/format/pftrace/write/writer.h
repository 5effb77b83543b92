/*
 * Writing the packets of one sequence. Perfetto sorts them by time, and keeps the file's order
 * where times are equal. Each has its time in full: steps would need a clock snapshot, which the UI
 * shows.
 */
#ifndef FORMAT_PFTRACE_WRITE_WRITER_H
#define FORMAT_PFTRACE_WRITE_WRITER_H

#include <protobuf-c/protobuf-c.h>

#include "base/table.h"
#include "ev/text.h"
#include "format/pftrace/numbers.h"
#include "io/output.h"
#include "proto/message.h"
#include "json/json.h"

/* That of all track events. */
#define PF_SEQUENCE_ID 1

#define SET(message, field, value) ((message).has_##field = true, (message).field = (value))

/* The bits of a time that its first three bytes hold. */
#define PF_LOW_TIME_BITS 21

enum pf_text_kind { TEXT_CATEGORY, TEXT_EVENT_NAME, TEXT_KEY, TEXT_VALUE, TEXT_SYMBOL, TEXT_KINDS };

#define PF_RECENT_BITS 7

/* A text in a table of interned ones. */
struct pf_recent {
	const char *text;
	uint32_t len, iid;
};

struct pf_writer {
	struct output *out;
	uint32_t sequence;
	bool has_started;
	struct pf_readback *readback; /* which gets each packet too; or NULL */
	uint64_t now; /* how far the trace has come, for descriptors */
	struct table iids[TEXT_KINDS];
	size_t table_bytes[TEXT_KINDS];
	struct pf_recent recent[TEXT_KINDS][1 << PF_RECENT_BITS]; /* by a hash */
	struct buf scratch, entry;
	struct buf slow_values; /* see args.c */

	/* For whoever is making a packet. `part` is left empty, as by pb_move(). */
	struct buf message, part, list, key, bytes;
	struct json json;

	/* The rest of the last time, which seldom changes, as a number and as a varint. */
	uint64_t high_time;
	char high_bytes[WIRE_VARINT_SIZE];
	size_t high_len;
};

/* The sequence starts with its first packet, which must not be a track event. */
struct pf_writer pf_writer_new(struct output *out, uint32_t sequence);
void pf_writer_close(struct pf_writer *writer);

/* These write a packet with one message, under a field number. The first needs no time. */
void pf_write_packed(struct pf_writer *writer, uint32_t number, struct str message);
void pf_write_timed(struct pf_writer *writer, uint64_t time, uint32_t number, struct str message);

/* The same for the writer's `message` as the only field, `inner`, of another. It empties that. */
void pf_write_inside(struct pf_writer *writer, uint64_t time, uint32_t number, uint32_t inner);

/*
 * A text's iid, or 0 if its table is full. A new iid is defined at once and never forgotten, so a
 * message with it may be written at any later time, and any number of times.
 */
uint32_t pf_intern(struct pf_writer *writer, enum pf_text_kind kind, struct text text);

/* These append a text: to its TrackEvent or annotation, by iid if it can; and as its bytes. */
void pf_add_text(
    struct pf_writer *writer, struct buf *message, enum pf_text_kind kind, struct text text);

/* As pf_add_text(). It needs PB_FIELD_SIZE more room than the text. */
char *pf_put_text(struct pf_writer *writer, char *to, enum pf_text_kind kind, struct text text);

void pf_add_spelled(
    struct pf_writer *writer, struct buf *message, uint32_t number, struct text text);

/* Makes `store` hold a message, and returns it. */
struct str pf_packed(struct buf *store, const ProtobufCMessage *message);

/* Writes such a packet at the present time. */
void pf_write_message(struct pf_writer *writer, uint32_t number, const ProtobufCMessage *message);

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

static inline char *
put_time(char *to, struct pf_writer *writer, uint64_t time)
{
	if (time >> PF_LOW_TIME_BITS != writer->high_time) {
		writer->high_time = time >> PF_LOW_TIME_BITS;
		writer->high_len = (size_t)(put_varint(writer->high_bytes, writer->high_time) -
		    writer->high_bytes);
	}
	*to++ = WIRE_TAG(PACKET_TIMESTAMP, WIRE_VARINT);
	for (int shift = 0; shift < PF_LOW_TIME_BITS; shift += 7)
		*to++ = (char)(time >> shift | 0x80);
	memcpy(to, writer->high_bytes, sizeof(uint64_t));
	return to + writer->high_len;
}

/* A TrackEvent. Its further fields have slack. */
struct pf_event {
	uint64_t time, track;
	enum pf_type type;
	struct str fields;
};

/* `number` is the packet's field for it. */
ALWAYS_INLINE void
pf_write_event_as(struct pf_writer *writer, uint32_t number, struct pf_event event)
{
	struct output *out = writer->out;
	char *to = buf_room(&out->buf, 8 * PB_FIELD_SIZE + event.fields.len);

	if (!to)
		return;

	char *packet = start_message(to, TRACE_PACKET);
	to =
	    put_time(put_number_field(packet, PACKET_SEQUENCE, PF_SEQUENCE_ID), writer, event.time);
	if (event.fields.len)
		to = put_number_field(to, PACKET_FLAGS, FLAG_NEEDS_STATE);

	char *start = start_message(to, number);
	to = put_number_field(
	    put_number_field(start, EVENT_TYPE, event.type), EVENT_TRACK, event.track);
	if (event.fields.len)
		to = put_padded(to, event.fields.ptr, event.fields.len);
	buf_commit(&out->buf, end_message(packet, end_message(start, to)));
	output_tick(out);
}

void pf_write_event(struct pf_writer *writer, struct pf_event event);

#endif
