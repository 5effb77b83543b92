#include "pftrace/writer.h"

#include "pftrace/pftrace.pb-c.h"

#define SEQUENCE_ID 1
#define STEP_CLOCK FIRST_PRIVATE_CLOCK

/* A lost packet takes its step of time with it. The next anchor puts that right. */
#define ANCHOR_INTERVAL (64 * KIB)

/* Past this the interned texts are forgotten, by us and by the reader. */
#define MOST_TABLE_BYTES (8 * MIB)
#define ENTRY_OVERHEAD 80

void
pf_write_packed(struct pf_writer *writer, uint32_t number, struct str message)
{
	char head[2 * PF_FIELD_SIZE];
	char *end = put_length_field(
	    put_number_field(head, PACKET_SEQUENCE, SEQUENCE_ID), number, message.len);
	size_t len = (size_t)(end - head);
	char *to = buf_room(&writer->out->buf, PF_FIELD_SIZE + len + message.len);

	if (!to)
		return;
	to = put_bytes(put_length_field(to, TRACE_PACKET, len + message.len), head, len);
	buf_commit(&writer->out->buf, put_bytes(to, message.ptr, message.len));
	output_tick(writer->out);
}

void
pf_write_message(struct pf_writer *writer, uint32_t number, const ProtobufCMessage *message)
{
	struct buf *packed = &writer->scratch;

	if (pf_room_for(packed, protobuf_c_message_get_packed_size(message)))
		pf_write_packed(writer, number,
		    (struct str){
			packed->data, protobuf_c_message_pack(message, (uint8_t *)packed->data)});
}

static char *
put_reading(char *to, uint32_t clock, uint64_t time)
{
	char reading[3 * PF_FIELD_SIZE];
	char *end = put_number_field(
	    put_number_field(reading, READING_CLOCK, clock), READING_TIMESTAMP, time);

	if (clock == STEP_CLOCK)
		end = put_number_field(end, READING_INCREMENTAL, true);

	size_t len = (size_t)(end - reading);
	return put_bytes(put_length_field(to, SNAPSHOT_CLOCK, len), reading, len);
}

/* Ties the clock of steps to the trace's. Only while no event is open. */
static void
write_anchor(struct pf_writer *writer, uint32_t flags)
{
	struct buf *packet = &writer->event;
	char defaults[PF_FIELD_SIZE];
	char snapshot[8 * PF_FIELD_SIZE];
	char *end = put_reading(put_reading(snapshot, BOOTTIME_CLOCK, writer->written_time),
	    STEP_CLOCK, writer->written_time);

	pf_add_number(packet, PACKET_SEQUENCE, SEQUENCE_ID);
	pf_add_number(packet, PACKET_FLAGS, flags);
	pf_add_bytes(packet, PACKET_DEFAULTS,
	    str_between(defaults, put_number_field(defaults, DEFAULTS_CLOCK, STEP_CLOCK)));
	pf_add_bytes(packet, PACKET_SNAPSHOT, str_between(snapshot, end));
	pf_add_bytes(&writer->out->buf, TRACE_PACKET, buf_str(packet));
	packet->len = 0;
	writer->next_anchor = output_size(writer->out) + ANCHOR_INTERVAL;
	output_tick(writer->out);
}

void
pf_writer_open(struct pf_writer *writer, struct output *out)
{
	struct buf empty = buf_new(out->diag);

	*writer = (struct pf_writer){
	    .out = out, .event = empty, .interned = empty, .generation = 1, .scratch = empty};
	for (size_t i = 0; i < PF_WRITTEN_KINDS; i++)
		writer->iids[i] = table_new(0, out->diag);
	write_anchor(writer, FLAG_CLEARED);
}

static void
forget_iids(struct pf_writer *writer)
{
	for (size_t i = 0; i < PF_WRITTEN_KINDS; i++)
		table_free(&writer->iids[i]);
	writer->table_bytes = 0;
	writer->generation++;
}

/* All tags here take one byte, and so do the sequence and the flags. */
ALWAYS_INLINE char *
start_packet(struct pf_writer *writer, size_t rest)
{
	uint64_t step = writer->time - writer->written_time;
	char *to = buf_room(&writer->out->buf, 3 * PF_FIELD_SIZE + rest);

	if (!to)
		return NULL;
	writer->written_time = writer->time;
	to = put_length_field(to, TRACE_PACKET, 5 + varint_size(step) + rest);
	to = put_number_field(to, PACKET_TIMESTAMP, step);
	to = put_number_field(to, PACKET_SEQUENCE, SEQUENCE_ID);
	return put_number_field(to, PACKET_FLAGS, FLAG_NEEDS_STATE);
}

static size_t
member_size(const struct buf *message)
{
	return message->len ? 1 + varint_size(message->len) + message->len : 0;
}

static char *
put_member(char *to, uint32_t number, const struct buf *message)
{
	return put_padded(put_length_field(to, number, message->len), message->data, message->len);
}

ALWAYS_INLINE void
finish_event(struct pf_writer *writer)
{
	char *to = writer->event.len
	    ? start_packet(writer, member_size(&writer->interned) + member_size(&writer->event))
	    : NULL;

	if (to && writer->interned.len)
		to = put_member(to, PACKET_INTERNED, &writer->interned);
	if (to)
		buf_commit(&writer->out->buf, put_member(to, PACKET_EVENT, &writer->event));
	writer->event.len = writer->interned.len = 0;
	if (writer->table_bytes > MOST_TABLE_BYTES) {
		forget_iids(writer);
		write_anchor(writer, FLAG_CLEARED);
	} else if (output_size(writer->out) >= writer->next_anchor) {
		write_anchor(writer, FLAG_NEEDS_STATE);
	}
}

void
pf_start_event(struct pf_writer *writer, uint64_t time, enum pf_type type, uint64_t track)
{
	finish_event(writer);
	writer->time = time;
	pf_add_number(&writer->event, EVENT_TYPE, type);
	pf_add_number(&writer->event, EVENT_TRACK, track);
}

void
pf_write_end(struct pf_writer *writer, uint64_t time, uint64_t track)
{
	size_t len = 3 + varint_size(track);

	finish_event(writer);
	writer->time = time;

	char *to = start_packet(writer, 2 + len);
	if (!to)
		return;
	to = put_number_field(put_length_field(to, PACKET_EVENT, len), EVENT_TYPE, TYPE_END);
	buf_commit(&writer->out->buf, put_number_field(to, EVENT_TRACK, track));
}

void
pf_writer_close(struct pf_writer *writer)
{
	finish_event(writer);
	forget_iids(writer);
	buf_free(&writer->event);
	buf_free(&writer->interned);
	buf_free(&writer->scratch);
}

uint64_t
pf_intern(struct pf_writer *writer, enum pf_interned kind, struct text text)
{
	bool added;
	const void *entry =
	    table_add(&writer->iids[kind == INTERNED_STRING ? 0 : kind], text_str(text), &added);
	uint64_t iid = entry ? table_index(entry) + 1 : 0;

	if (!added)
		return iid;

	struct str bytes = text_bytes(text, &writer->scratch);
	char *to = buf_room(&writer->interned, 3 * PF_FIELD_SIZE + bytes.len);
	if (!to)
		return iid;
	to = put_length_field(to, kind, 2 + varint_size(iid) + varint_size(bytes.len) + bytes.len);
	to = put_length_field(put_number_field(to, NAME_IID, iid), NAME_TEXT, bytes.len);
	buf_commit(&writer->interned, put_bytes(to, bytes.ptr, bytes.len));
	writer->table_bytes += ENTRY_OVERHEAD + text.len;
	return iid;
}

ProtobufCBinaryData
pf_binary(struct buf *store, struct text text)
{
	size_t start = store->len;

	if (!text_unescape(text_str(text), store))
		store->len = start;
	return (ProtobufCBinaryData){store->len - start, (uint8_t *)store->data + start};
}
