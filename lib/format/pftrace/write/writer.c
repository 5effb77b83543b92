#include "format/pftrace/write/writer.h"

#include "ev/quick_hash.h"
#include "format/pftrace/readback.h"

/* For each kind, so that values which never repeat leave room for names. */
#define MOST_TABLE_BYTES (4 * MIB)
#define ENTRY_OVERHEAD 80

static const struct {
	enum pf_interned table;
	uint32_t by_iid, spelled_out;
} numbers[] = {
    [TEXT_CATEGORY] = {INTERNED_CATEGORY, EVENT_CATEGORY_IID, EVENT_CATEGORY},
    [TEXT_EVENT_NAME] = {INTERNED_EVENT_NAME, EVENT_NAME_IID, EVENT_NAME},
    [TEXT_KEY] = {INTERNED_ANNOTATION_NAME, ANNOTATION_NAME_IID, ANNOTATION_NAME},
    [TEXT_VALUE] = {INTERNED_STRING, ANNOTATION_STRING_IID, ANNOTATION_STRING},
    [TEXT_SYMBOL] = {INTERNED_KERNEL_SYMBOL},
};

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

void
pf_write_inside(struct pf_writer *writer, uint64_t time, uint32_t number, uint32_t inner)
{
	writer->scratch.len = 0;
	pb_move(&writer->scratch, inner, &writer->message);
	pf_write_timed(writer, time, number, buf_str(&writer->scratch));
}

struct str
pf_packed(struct buf *store, const ProtobufCMessage *message)
{
	store->len = 0;
	if (buf_room(store, protobuf_c_message_get_packed_size(message)))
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

/* NULL if there is no room for it. */
static const void *
add_entry(struct pf_writer *writer, enum pf_text_kind kind, struct text text)
{
	size_t size = writer->table_bytes[kind] + ENTRY_OVERHEAD + text.len;
	const void *entry =
	    size > MOST_TABLE_BYTES ? NULL : table_add(&writer->iids[kind], text_str(text), NULL);

	if (!entry)
		return NULL;
	writer->table_bytes[kind] = size;
	writer->scratch.len = 0;
	pb_add_number(&writer->entry, NAME_IID, table_count(&writer->iids[kind]));
	pf_add_spelled(writer, &writer->entry, NAME_TEXT, text);
	pb_move(&writer->scratch, numbers[kind].table, &writer->entry);
	pf_write_packed(writer, PACKET_INTERNED, buf_str(&writer->scratch));
	return entry;
}

static NOINLINE uint32_t
look_up(
    struct pf_writer *writer, enum pf_text_kind kind, struct text text, struct pf_recent *recent)
{
	const void *entry = table_find(&writer->iids[kind], text_str(text));

	if (!entry && !(entry = add_entry(writer, kind, text)))
		return 0;
	*recent = (struct pf_recent){table_key(&writer->iids[kind], entry).ptr, (uint32_t)text.len,
	    (uint32_t)table_index(entry) + 1};
	return recent->iid;
}

uint32_t
pf_intern(struct pf_writer *writer, enum pf_text_kind kind, struct text text)
{
	struct pf_recent *recent =
	    &writer->recent[kind][quick_hash(text, 0) >> (64 - PF_RECENT_BITS)];

	return recent->iid && text_equal(text, (struct text){recent->text, recent->len})
	    ? recent->iid
	    : look_up(writer, kind, text, recent);
}

FLATTEN char *
pf_put_text(struct pf_writer *writer, char *to, enum pf_text_kind kind, struct text text)
{
	uint32_t iid = pf_intern(writer, kind, text);

	if (iid)
		return put_number_field(to, numbers[kind].by_iid, iid);

	struct str bytes = text_bytes(text, &writer->bytes);
	return put_bytes(
	    put_length_field(to, numbers[kind].spelled_out, bytes.len), bytes.ptr, bytes.len);
}

void
pf_add_text(struct pf_writer *writer, struct buf *message, enum pf_text_kind kind, struct text text)
{
	char *to = buf_room(message, PB_FIELD_SIZE + text.len);

	if (to)
		buf_commit(message, pf_put_text(writer, to, kind, text));
}

void
pf_add_spelled(struct pf_writer *writer, struct buf *message, uint32_t number, struct text text)
{
	pb_add_bytes(message, number, text_bytes(text, &writer->bytes));
}

struct pf_writer
pf_writer_new(struct output *out, uint32_t sequence)
{
	struct pf_writer writer = {out, sequence, .json = json_new(out->diag), .high_len = 1};

	writer.scratch = writer.entry = writer.message = writer.part = buf_new(out->diag);
	writer.slow_values = writer.list = writer.key = writer.bytes = buf_new(out->diag);
	for (size_t kind = 0; kind < TEXT_KINDS; kind++)
		writer.iids[kind] = table_new(0, out->diag);
	return writer;
}

void
pf_writer_close(struct pf_writer *writer)
{
	for (size_t kind = 0; kind < TEXT_KINDS; kind++)
		table_free(&writer->iids[kind]);
	json_free(&writer->json);
	BUFS_FREE(&writer->scratch, &writer->entry, &writer->message, &writer->part, &writer->list,
	    &writer->key, &writer->bytes, &writer->slow_values);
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
