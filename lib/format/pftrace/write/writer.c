#include "format/pftrace/write/writer.h"

#include "format/pftrace/readback.h"

/* `head` has the packet's other fields. */
static void
write_packet(struct pf_writer *writer, struct str head, uint32_t number, struct str message)
{
	char tail[2 * PB_FIELD_SIZE];
	struct pf_packet packet;

	if (!writer->has_started) {
		writer->has_started = true;
		write_packet(writer,
		    str_between(tail, put_number_field(tail, PACKET_FLAGS, FLAG_CLEARED)),
		    PACKET_INTERNED, STR(""));
	}

	char *end = put_length_field(
	    put_number_field(tail, PACKET_SEQUENCE, writer->sequence), number, message.len);
	size_t len = head.len + (size_t)(end - tail) + message.len;
	char *to = buf_room(&writer->out->buf, PB_FIELD_SIZE + len);
	if (!to)
		return;

	char *start = put_length_field(to, TRACE_PACKET, len);
	to = put_bytes(put_bytes(start, head.ptr, head.len), tail, (size_t)(end - tail));
	buf_commit(&writer->out->buf, put_bytes(to, message.ptr, message.len));
	if (writer->readback && pf_packet_split((struct str){start, len}, &packet))
		pf_readback_read(writer->readback, &packet);
	output_tick(writer->out);
}

void
pf_write_packed(struct pf_writer *writer, uint32_t number, struct str message)
{
	char head[PB_FIELD_SIZE];
	char *end = number == PACKET_INTERNED
	    ? put_number_field(head, PACKET_FLAGS, FLAG_NEEDS_STATE)
	    : head;

	write_packet(writer, str_between(head, end), number, message);
}

void
pf_write_timed(struct pf_writer *writer, uint64_t time, uint32_t number, struct str message)
{
	char head[PB_FIELD_SIZE];

	write_packet(writer, str_between(head, put_number_field(head, PACKET_TIMESTAMP, time)),
	    number, message);
}

struct str
pf_packed(struct buf *store, const ProtobufCMessage *message)
{
	if (pf_room_for(store, protobuf_c_message_get_packed_size(message)))
		store->len = protobuf_c_message_pack(message, (uint8_t *)store->data);
	return buf_str(store);
}

void
pf_write_message(struct pf_writer *writer, uint32_t number, const ProtobufCMessage *message)
{
	pf_write_timed(writer, writer->now, number, pf_packed(&writer->scratch, message));
}

void
pf_write_event(struct pf_writer *writer, struct pf_event event)
{
	pf_write_event_as(writer, PACKET_EVENT, event);
}

struct pf_writer
pf_writer_new(struct output *out, uint32_t sequence)
{
	struct buf empty = buf_new(out->diag);

	return (struct pf_writer){
	    out, sequence, .scratch = empty, empty, empty, empty, empty, empty, .high_len = 1};
}

void
pf_writer_close(struct pf_writer *writer)
{
	buf_free(&writer->scratch);
	buf_free(&writer->message);
	buf_free(&writer->part);
	buf_free(&writer->list);
	buf_free(&writer->key);
	buf_free(&writer->bytes);
}

char *
end_long_message(char *start, const char *end)
{
	char digits[WIRE_VARINT_SIZE];
	size_t len = (size_t)(end - start);
	size_t count = (size_t)(put_varint(digits, len) - digits);

	memmove(start - 1 + count, start, len);
	return put_bytes(start - 1, digits, count) + len;
}

ProtobufCBinaryData
pf_binary(struct buf *store, struct text text)
{
	size_t start = store->len;

	if (!text_unescape(text_str(text), store))
		store->len = start;
	return (ProtobufCBinaryData){store->len - start, (uint8_t *)store->data + start};
}
