#include "format/pftrace/write/writer.h"

#include "format/pftrace/pftrace.pb-c.h"

#define STEP_CLOCK FIRST_PRIVATE_CLOCK

/* A lost packet takes its step of time with it. The next anchor puts that right. */
#define ANCHOR_INTERVAL (64 * KIB)

/* The first few repeat the sequence's defaults, which then outlive damage to the first packet. */
#define ANCHORS_WITH_DEFAULTS 4

void
pf_write_packed(struct pf_writer *writer, uint32_t number, struct str message)
{
	char head[3 * PF_FIELD_SIZE];
	char *end = put_number_field(head, PACKET_SEQUENCE, PF_SEQUENCE_ID);

	if (number == PACKET_INTERNED)
		end = put_number_field(end, PACKET_FLAGS, FLAG_NEEDS_STATE);
	end = put_length_field(end, number, message.len);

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

void
pf_write_anchor(struct pf_writer *writer)
{
	struct buf *packet = &writer->scratch;
	char defaults[PF_FIELD_SIZE];
	char snapshot[8 * PF_FIELD_SIZE];
	char *end = put_reading(put_reading(snapshot, BOOTTIME_CLOCK, writer->written_time),
	    STEP_CLOCK, writer->written_time);

	packet->len = 0;
	pf_add_number(packet, PACKET_SEQUENCE, PF_SEQUENCE_ID);
	pf_add_number(packet, PACKET_FLAGS, writer->anchors ? FLAG_NEEDS_STATE : FLAG_CLEARED);
	if (writer->anchors++ < ANCHORS_WITH_DEFAULTS)
		pf_add_bytes(packet, PACKET_DEFAULTS,
		    str_between(defaults, put_number_field(defaults, DEFAULTS_CLOCK, STEP_CLOCK)));
	pf_add_bytes(packet, PACKET_SNAPSHOT, str_between(snapshot, end));
	pf_add_bytes(&writer->out->buf, TRACE_PACKET, buf_str(packet));
	writer->next_anchor = output_size(writer->out) + ANCHOR_INTERVAL;
	output_tick(writer->out);
}

void
pf_writer_open(struct pf_writer *writer, struct output *out)
{
	*writer = (struct pf_writer){
	    .out = out, .event = buf_new(out->diag), .scratch = buf_new(out->diag)};
	pf_write_anchor(writer);
	writer->next_anchor = 0; /* so that the first event has one of its own */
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

void
pf_close_event(struct pf_writer *writer)
{
	enum pf_type type = writer->open_type;

	writer->open_type = TYPE_NONE;
	if (type)
		pf_write_event(
		    writer, writer->time, type, writer->open_track, buf_str(&writer->event));
}

void
pf_open_event(
    struct pf_writer *writer, uint64_t time, enum pf_type type, uint64_t track, struct str fields)
{
	pf_close_event(writer);
	writer->time = time;
	writer->open_type = type;
	writer->open_track = track;
	writer->event.len = 0;
	buf_add(&writer->event, fields);
}

void
pf_writer_close(struct pf_writer *writer)
{
	pf_close_event(writer);
	buf_free(&writer->event);
	buf_free(&writer->scratch);
}

ProtobufCBinaryData
pf_binary(struct buf *store, struct text text)
{
	size_t start = store->len;

	if (!text_unescape(text_str(text), store))
		store->len = start;
	return (ProtobufCBinaryData){store->len - start, (uint8_t *)store->data + start};
}
