#include "format/pftrace/read/reader.h"

#include "ev/fields.h"
#include "order/ev_sorter.h"
#include "proto/wire.h"

/* No field of a packet repeats, and few go together. */
#define MOST_FIELDS 64

struct pf_reader
pf_reader_new(size_t budget, struct sorter *events, struct diag *diag)
{
	return (struct pf_reader){.diag = diag,
	    .arena = arena_new(diag),
	    .records = pf_records_new(budget, diag),
	    .tracks = pf_tracks_new(diag),
	    .annotations = pf_annotations_new(diag),
	    .sequences = table_new(sizeof(struct pf_sequence), diag),
	    .events = events,
	    .name = buf_new(diag),
	    .categories = buf_new(diag),
	    .fields = buf_new(diag),
	    .flows = buf_new(diag),
	    .scratch = buf_new(diag)};
}

void
pf_reader_free(struct pf_reader *reader)
{
	for (size_t i = 0; i < table_count(&reader->sequences); i++)
		pf_sequence_clear(table_at(&reader->sequences, i));
	table_free(&reader->sequences);
	arena_free(&reader->arena);
	pf_records_free(&reader->records);
	pf_tracks_free(&reader->tracks);
	pf_annotations_free(&reader->annotations);
	buf_free(&reader->name);
	buf_free(&reader->categories);
	buf_free(&reader->fields);
	buf_free(&reader->flows);
	buf_free(&reader->scratch);
}

static void
take_number(struct pf_packet *packet, const struct wire_field *field)
{
	switch (wire_number(field)) {
	case PACKET_TIMESTAMP:
		packet->timestamp = field->value;
		packet->has_timestamp = true;
		break;
	case PACKET_CLOCK:
		packet->clock_id = (uint32_t)field->value;
		break;
	case PACKET_SEQUENCE:
		packet->sequence_id = (uint32_t)field->value;
		break;
	case PACKET_FLAGS:
		packet->flags |= (uint32_t)field->value;
		break;
	case PACKET_CLEARED:
		packet->flags |= field->value ? FLAG_CLEARED : 0;
		break;
	case PACKET_DROPPED:
		packet->follows_loss = field->value != 0;
		break;
	case PACKET_MACHINE:
		packet->is_remote = field->value != 0;
		break;
	default:
		break;
	}
}

/* A false length takes in the packets that follow, which then look like further payloads. */
static bool
take_message(struct pf_packet *packet, const struct wire_field *field)
{
	struct str *slot = &packet->payload;

	if (wire_number(field) == PACKET_DEFAULTS)
		slot = &packet->defaults;
	else if (wire_number(field) == PACKET_INTERNED)
		slot = &packet->interned;
	else
		packet->kind = wire_number(field);
	if (slot->ptr)
		return false;
	*slot = field->bytes;
	return true;
}

bool
pf_packet_split(struct str bytes, struct pf_packet *packet)
{
	struct wire_field field;

	*packet = (struct pf_packet){0};
	for (int count = 0; count < MOST_FIELDS && wire_next(&bytes, &field); count++) {
		if (wire_type(&field) != WIRE_BYTES)
			take_number(packet, &field);
		else if (!take_message(packet, &field))
			return false;
	}
	return !bytes.len;
}

static const void *
unpack(struct pf_reader *reader, const ProtobufCMessageDescriptor *descriptor, struct str bytes)
{
	const void *message = arena_unpack(&reader->arena, descriptor, bytes);

	if (!message)
		diag_damage(reader->diag, "pftrace.bad_messages",
		    "a packet's contents are damaged; skipped them");
	return message;
}

static void
read_track(struct pf_reader *reader, const void *message)
{
	const Pf__Track *track = message;

	pf_tracks_describe(&reader->tracks, track);
	if (track->thread)
		pf_sequence_set_thread(reader->sequence, track->thread);
	if (track->origin)
		reader->saw_own = reader->sequence->own = true;
	if (track->origin && track->origin->has_time_shift)
		reader->sequence->time_shift = track->origin->time_shift;
}

static void
read_thread(struct pf_reader *reader, const void *thread)
{
	pf_tracks_name_thread(&reader->tracks, thread);
	pf_sequence_set_thread(reader->sequence, thread);
}

static void
read_process(struct pf_reader *reader, const void *process)
{
	pf_tracks_name_process(&reader->tracks, process);
}

static void
read_tree(struct pf_reader *reader, const void *tree)
{
	pf_tracks_name_tree(&reader->tracks, tree);
}

static void
read_snapshot(struct pf_reader *reader, const void *snapshot)
{
	pf_clocks_snapshot(&reader->records.clocks, reader->sequence->id, snapshot);
}

static void
read_event(struct pf_reader *reader, const void *event)
{
	pf_read_event(reader, event);
}

/* ev2pftrace writes a fact's keys as "NAME.KEY", after "PROCESS/" if it has one. */
static void
read_own_fact(struct pf_reader *reader, const Pf__Attributes *attributes, struct ev *fact)
{
	const Pf__Origin *origin = attributes->origin;
	size_t prefix = origin->process.len + (origin->process.len > 0) + origin->name.len + 1;

	fact->process = pf_origin_place(&reader->tracks, &reader->flows, origin->process);
	for (size_t i = 0; i < attributes->n_attribute; i++) {
		const Pf__Attribute *attribute = attributes->attribute[i];

		if (attribute->key.len >= prefix)
			pf_add_own_field(&reader->fields,
			    text_of(
				&reader->name, str_after(str_from_binary(attribute->key), prefix)),
			    text_of(&reader->scratch, str_from_binary(attribute->string_value)));
	}
	fact->name = text_of(&reader->name, str_from_binary(origin->name));
}

static void
read_attributes(struct pf_reader *reader, const void *message)
{
	const Pf__Attributes *attributes = message;
	struct ev fact = {.kind = EV_FACT, .name = TEXT("attributes")};

	reader->fields.len = 0;
	if (attributes->origin)
		read_own_fact(reader, attributes, &fact);
	for (size_t i = 0; !attributes->origin && i < attributes->n_attribute; i++) {
		const Pf__Attribute *attribute = attributes->attribute[i];
		struct text key = text_of(&reader->name, str_from_binary(attribute->key));

		if (attribute->has_long_value)
			ev_add_int(&reader->fields, key, attribute->long_value);
		else
			ev_add_string(
			    &reader->fields, key, str_from_binary(attribute->string_value));
	}
	fact.fields = text_in(&reader->fields);
	sorter_add_ev(reader->events, &fact, 0);
}

/* Frames are only checked now, while their offset is known, and are read in time order. */
static const struct payload {
	uint32_t kind;
	char record_kind;
	const ProtobufCMessageDescriptor *descriptor;
	void (*read)(struct pf_reader *reader, const void *message);
} payloads[] = {
    {PACKET_EVENT, 0, &pf__event__descriptor, read_event},
    {PACKET_TRACK, 0, &pf__track__descriptor, read_track},
    {PACKET_GRAPHICS_FRAME, RECORD_GRAPHICS_FRAME, &pf__graphics_frame__descriptor},
    {PACKET_FRAME_TIMELINE, RECORD_FRAME_TIMELINE, &pf__timeline_event__descriptor},
    {PACKET_SNAPSHOT, 0, &pf__snapshot__descriptor, read_snapshot},
    {PACKET_PROCESS_TREE, 0, &pf__process_tree__descriptor, read_tree},
    {PACKET_PROCESS, 0, &pf__process__descriptor, read_process},
    {PACKET_THREAD, 0, &pf__thread__descriptor, read_thread},
    {PACKET_ATTRIBUTES, 0, &pf__attributes__descriptor, read_attributes},
};

static void
read_payload(struct pf_reader *reader, const struct pf_packet *packet)
{
	const struct payload *payload = payloads;
	const void *message;

	while (payload < payloads + COUNT_OF(payloads) && payload->kind != packet->kind)
		payload++;
	if (payload == payloads + COUNT_OF(payloads))
		pf_skipped_count(&reader->skipped, packet->kind);
	else if (!(message = unpack(reader, payload->descriptor, packet->payload)))
		return;
	else if (payload->read)
		payload->read(reader, message);
	else
		pf_records_add(&reader->records, reader->time,
		    &(struct pf_record){.head.kind = payload->record_kind,
			.fields = text_trusted(packet->payload)});
}

static struct pf_sequence *
find_sequence(struct pf_reader *reader, uint32_t id, bool *added)
{
	struct pf_sequence *sequence = reader->sequence;

	*added = false;
	if (!sequence || sequence->id != id)
		sequence = table_add(&reader->sequences, STR_OF(id), added);
	if (*added)
		*sequence = pf_sequence_new(id, reader->diag);
	return reader->sequence = sequence;
}

/* The mark goes at the last time that the sequence gave. */
static void
mark_loss(struct pf_reader *reader, struct pf_sequence *sequence)
{
	struct pf_record record = {{.kind = EV_INSTANT}, .name = TEXT(EV_LOSS_NAME)};

	diag_warn(reader->diag, "pftrace.losses", "the profiler lost packets before this one");
	if (sequence->has_thread)
		record.head =
		    (struct pf_head){(uint64_t)sequence->tid, 0, sequence->pid, true, EV_INSTANT};
	reader->fields.len = 0;
	ev_add_attr(&reader->fields, TEXT("cat"), TEXT(EV_LOSS_CATEGORY));
	ev_add_uint(&reader->fields, TEXT("sequence"), sequence->id);
	record.fields = text_in(&reader->fields);
	if (sequence->latest.valid)
		pf_records_add(&reader->records, sequence->latest, &record);
}

/* False if the packet needs a state that is not there. */
static bool
follow_flags(struct pf_reader *reader, const struct pf_packet *packet, bool is_first)
{
	struct pf_sequence *sequence = reader->sequence;

	/* The service says of every sequence's first packet that it follows a loss. */
	if (packet->follows_loss && !is_first) {
		mark_loss(reader, sequence);
		pf_sequence_clear(sequence);
		sequence->state = STATE_LOST;
	}
	if (packet->flags & FLAG_CLEARED) {
		pf_sequence_clear(sequence);
		sequence->state = STATE_VALID;
	}
	if (!(packet->flags & FLAG_NEEDS_STATE) || sequence->state == STATE_VALID ||
	    (sequence->state == STATE_UNSEEN && reader->saw_damage))
		return true;
	diag_warn(reader->diag, "pftrace.stateless_packets",
	    "a packet depends on others that the profiler lost or overwrote; skipped it");
	return false;
}

void
pf_read_packet(struct pf_reader *reader, const struct pf_packet *packet)
{
	bool is_first;
	struct pf_sequence *sequence = find_sequence(reader, packet->sequence_id, &is_first);
	const void *message;

	if (!sequence || !follow_flags(reader, packet, is_first))
		return;
	if (packet->is_remote)
		diag_warn(reader->diag, "pftrace.remote_packets",
		    "a packet is from another machine; took its ids and clocks for this one's");
	if (packet->defaults.ptr &&
	    (message = unpack(reader, &pf__defaults__descriptor, packet->defaults)))
		pf_sequence_set_defaults(sequence, message);
	struct str interned = packet->interned;
	for (struct wire_field field; wire_next(&interned, &field);)
		if (!pf_sequence_intern(sequence, wire_number(&field), field.bytes))
			continue;
	reader->time = (struct pf_reading){0};
	if (packet->has_timestamp)
		sequence->latest = reader->time = pf_clocks_read(&reader->records.clocks,
		    sequence->id, packet->clock_id ? packet->clock_id : sequence->clock_id,
		    packet->timestamp);
	if (packet->payload.ptr)
		read_payload(reader, packet);
}
