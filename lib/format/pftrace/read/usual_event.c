/*
 * Most track events start with the same few bytes as an earlier one: a type, a track, a name and
 * categories. Only annotations follow. So a cache takes such a start straight to its site.
 * A counter's event is usually only a track and a value, and needs no cache.
 */
#include "format/pftrace/read/payloads.h"

#define CACHE_BITS 12

/* Three words hold a start, and overlap in a shorter one. */
#define LONGEST_START 24

#define ANNOTATION_TAG WIRE_TAG(EVENT_ANNOTATION, WIRE_BYTES)

struct start {
	uint64_t words[3];
	uint64_t changes; /* that the sequence and the tracks have had */
	uint32_t sequence;
	uint8_t len; /* 0 for none */
	bool is_of_slice;
	uint16_t site; /* 0 if it has none */
};

struct pf_usual {
	struct start starts[1 << CACHE_BITS];
};

/* `bytes` need slack. */
ALWAYS_INLINE struct start
start_of(const struct pf_reader *reader, struct str bytes)
{
	size_t last = MAX(bytes.len, 8) - 8;
	uint64_t mask = UINT64_MAX >> 8 * (8 - MIN(bytes.len, 8));

	return (struct start){{load_u64(bytes.ptr) & mask, load_u64(bytes.ptr + last / 2) & mask,
				  load_u64(bytes.ptr + last) & mask},
	    reader->sequence->changes + reader->tracks.replaced, reader->sequence->id,
	    (uint8_t)bytes.len};
}

ALWAYS_INLINE struct start *
slot_of(struct pf_usual *usual, const struct start *start)
{
	uint64_t hash = (start->words[0] + start->sequence) * 0x9e3779b97f4a7c15 +
	    start->words[1] * 0xc2b2ae3d27d4eb4f + start->words[2] * 0xd6e8feb86659fd93;

	return &usual->starts[hash >> (64 - CACHE_BITS)];
}

ALWAYS_INLINE bool
is_same(const struct start *a, const struct start *b)
{
	return !((a->words[0] ^ b->words[0]) | (a->words[1] ^ b->words[1]) |
	    (a->words[2] ^ b->words[2]) | (a->changes ^ b->changes) | (a->sequence ^ b->sequence) |
	    (uint32_t)(a->len ^ b->len));
}

/* The fields before the first annotation. Empty if one of them is no part of a site. */
static struct str
find_start(struct str event)
{
	static const char own_instant[] = {WIRE_TAG(LEGACY_SCOPE, WIRE_VARINT), OWN_INSTANT_SCOPE};
	struct str rest = event;

	for (struct wire_field field; rest.len && *rest.ptr != ANNOTATION_TAG;) {
		if (!wire_next(&rest, &field))
			return STR("");
		if (wire_number(&field) == EVENT_LEGACY &&
		    str_equal(field.bytes, STR_OF(own_instant)))
			continue;
		switch (wire_number(&field)) {
		case EVENT_TYPE:
		case EVENT_TRACK:
		case EVENT_NAME_IID:
		case EVENT_NAME:
		case EVENT_CATEGORY_IID:
		case EVENT_CATEGORY:
			break;
		default:
			return STR("");
		}
	}
	return str_between(event.ptr, rest.ptr);
}

static NOINLINE const struct start *
learn_start(struct pf_reader *reader, struct str event)
{
	struct str bytes = find_start(event);

	if (!bytes.len || bytes.len > LONGEST_START ||
	    (!reader->usual && !(reader->usual = allocate(reader->diag, sizeof *reader->usual))))
		return NULL;

	struct start start = start_of(reader, bytes);
	struct start *slot = slot_of(reader->usual, &start);
	if (is_same(slot, &start))
		return slot;

	const Pf__Event *unpacked = arena_unpack(&reader->arena, &pf__event__descriptor, bytes);
	start.site = unpacked ? pf_site_of_event(reader, unpacked) : 0;
	start.is_of_slice = start.site && start.site != PF_NO_EVENT &&
	    pf_site_at(&reader->records, start.site)->head.kind != EV_INSTANT;
	*slot = start;
	return slot;
}

static inline scan_block
find_annotation_tag(scan_block block)
{
	return block == ANNOTATION_TAG;
}

/* If the first such byte lies inside a field, what comes before it is not in the cache. */
ALWAYS_INLINE const struct start *
find_known_start(struct pf_reader *reader, struct str event)
{
	size_t len = scan(event.ptr, MIN(event.len, LONGEST_START + 1), find_annotation_tag);

	if (reader->usual && len - 1 < LONGEST_START) {
		struct start start = start_of(reader, (struct str){event.ptr, len});
		const struct start *slot = slot_of(reader->usual, &start);

		if (is_same(slot, &start))
			return slot;
	}
	return learn_start(reader, event);
}

/* Consumes a number's field, if that comes next. */
ALWAYS_INLINE bool
take_number(struct str *rest, uint32_t number, uint64_t *value)
{
	struct str after = *rest;

	if (!wire_take_tag(&after, WIRE_TAG(number, WIRE_VARINT)) || !wire_varint(&after, value))
		return false;
	*rest = after;
	return true;
}

ALWAYS_INLINE struct pf_reading
shifted(const struct pf_reader *reader, struct pf_reading time)
{
	time.valid &= !__builtin_sub_overflow(time.ns, reader->sequence->time_shift, &time.ns);
	return time;
}

/* For a counter's event whose other fields are only a track and a value. */
ALWAYS_INLINE bool
read_value(struct pf_reader *reader, struct pf_reading time, struct str rest)
{
	uint64_t uuid, integer;
	struct pf_value value;

	if (!take_number(&rest, EVENT_TRACK, &uuid) || !uuid)
		return false;
	if (rest.len == 2 + sizeof value.real &&
	    wire_take_tag(&rest, WIRE_TAG(EVENT_DOUBLE, WIRE_FIXED64))) {
		value = pf_real(0);
		memcpy(&value.real, rest.ptr, sizeof value.real);
	} else if (take_number(&rest, EVENT_INTEGER, &integer) && !rest.len) {
		value = pf_integer((int64_t)integer);
	} else {
		return false;
	}
	time = shifted(reader, time);
	pf_reading_copy(&reader->time, &time);
	pf_put_value(reader, pf_track_of_uuid(&reader->tracks, uuid), value, TEXT(""));
	return true;
}

ALWAYS_INLINE bool
read_event(struct pf_reader *reader, struct pf_reading time, struct str event)
{
	if (event.len > 2 &&
	    load_u16(event.ptr) == (WIRE_TAG(EVENT_TYPE, WIRE_VARINT) | TYPE_COUNTER << 8))
		return read_value(reader, time, str_after(event, 2));

	const struct start *start = find_known_start(reader, event);
	char *to;

	reader->fields.len = 0;
	if (!start || !start->site ||
	    (start->len < event.len &&
		!pf_add_simple_annotations(&reader->args,
		    start->is_of_slice && pf_omits_arguments(reader) ? NULL : &reader->fields,
		    str_after(event, start->len))))
		return false;
	if (start->site != PF_NO_EVENT &&
	    (to = pf_records_add_at(
		 &reader->records, shifted(reader, time), start->site, reader->fields.len)))
		put_text(to, text_in(&reader->fields));
	return true;
}

bool
pf_read_usual_event(struct pf_reader *reader, struct str event)
{
	return read_event(reader, reader->time, event);
}

/* All that a usual packet has. */
struct packet {
	uint64_t timestamp, clock, sequence, flags;
	struct str event;
};

/* With its fields in the order in which Perfetto's SDK, Chrome or ev2pftrace writes them. */
ALWAYS_INLINE bool
split(struct str rest, struct packet *packet)
{
	uint64_t unused;

	packet->clock = packet->sequence = packet->flags = 0;
	take_number(&rest, PACKET_SEQUENCE, &packet->sequence);
	if (!take_number(&rest, PACKET_TIMESTAMP, &packet->timestamp))
		return false;
	take_number(&rest, PACKET_CLOCK, &packet->clock);
	take_number(&rest, PACKET_FLAGS, &packet->flags);
	if (!wire_take_bytes(&rest, PACKET_EVENT, &packet->event))
		return false;
	if (rest.len) {
		take_number(&rest, PACKET_TRUSTED_UID, &unused);
		take_number(&rest, PACKET_SEQUENCE, &packet->sequence);
		take_number(&rest, PACKET_TRUSTED_PID, &unused);
	}
	return !rest.len;
}

static NOINLINE void
read_other_event(struct pf_reader *reader, struct str bytes)
{
	const Pf__Event *event = pf_unpack(reader, &pf__event__descriptor, bytes);

	pf_reading_copy(&reader->time, &reader->sequence->latest);
	if (event)
		pf_read_event(reader, event);
}

struct str
pf_read_usual_packets(struct pf_reader *reader, struct str rest, uint64_t *offset)
{
	struct pf_sequence *sequence = reader->sequence;
	struct packet packet;

	if (!sequence || reader->machine || sequence->trace != reader->tracks.trace ||
	    sequence->id == OWN_SYSTEM_SEQUENCE)
		return rest;

	uint64_t allowed_flags = sequence->state == STATE_VALID ? FLAG_NEEDS_STATE : 0;
	for (struct str after = rest, bytes;
	     wire_take_bytes(&after, TRACE_PACKET, &bytes) && split(bytes, &packet) &&
	     packet.sequence == sequence->id && !(packet.flags & ~allowed_flags) &&
	     bytes.len <= LIMIT_RECORD && !reader->diag->stopped;
	     rest = after) {
		uint32_t clock = (uint32_t)packet.clock;
		struct pf_reading time = pf_clocks_read(&reader->records.clocks, sequence->id,
		    clock ? clock : sequence->clock_id, packet.timestamp);

		pf_reading_copy(&sequence->latest, &time);
		if (!read_event(reader, time, packet.event))
			read_other_event(reader, packet.event);
		*offset += rest.len - after.len;
	}
	return rest;
}
