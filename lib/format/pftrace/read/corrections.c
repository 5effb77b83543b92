/* The system's events in a trace that ev2pftrace wrote: see corrections.proto. */
#include <stdlib.h>

#include "ev/line.h"
#include "ev/reader.h"
#include "format/pftrace/corrections.pb-c.h"
#include "format/pftrace/read/payloads.h"
#include "format/pftrace/readback.h"
#include "store/ev_sorter.h"

struct pf_own_system {
	struct pf_readback readback;
	struct pf_reader *reader;
	uint64_t time_shift;
};

static void
keep(struct pf_reader *reader, const struct ev *ev)
{
	if (ev_check_time(ev, reader->diag))
		sorter_add_ev(reader->events, ev, 0);
}

/* Leaves the bytes in the reader's `message`. */
static bool
unpack(struct pf_reader *reader, struct str packed)
{
	if (unpack_all(CODEC_ZSTD, packed, &reader->message, LIMIT_RECORD) == UNPACKED_WHOLE)
		return true;
	diag_damage(
	    reader->diag, "pftrace.bad_compression", "a compressed packet is damaged; skipped it");
	return false;
}

static void
add_column(struct buf *line, bool is_given, ProtobufCBinaryData given, struct text read)
{
	buf_add_byte(line, '\t');
	buf_add(line, is_given ? str_from_binary(given) : text_str(read));
}

static void
add_fields(struct buf *line, struct str given, struct text read)
{
	struct ev_field field;

	while (given.len) {
		const char *tab = memchr(given.ptr + 1, '\t', given.len - 1);
		struct str part = tab ? str_between(given.ptr, tab) : given;
		bool is_sought = !memchr(part.ptr, '=', part.len);

		given = str_after(given, part.len);
		if (!is_sought)
			buf_add(line, part);
		while (is_sought && ev_next_field(&read, &field)) {
			if (!(is_sought = !str_equal(text_str(field.key), str_after(part, 1))))
				ev_add_field(line, &field);
		}
	}
}

/* The texts come from the file, so they are parsed as those of any line. False if they are bad. */
static bool
correct_texts(struct pf_reader *reader, const Pf__Correction *correction, struct ev *ev)
{
	struct buf *line = &reader->fields;

	text_keep(line, TEXT("I\t0\t-"));
	add_column(line, correction->has_process, correction->process, ev->process);
	add_column(line, correction->has_track, correction->track, ev->track);
	add_column(line, correction->has_name, correction->name, ev->name);
	if (correction->has_fields)
		add_fields(line, str_from_binary(correction->fields), ev->fields);
	else
		text_add(line, ev->fields);
	return !ev_respell_line(buf_str(line), &reader->name, &reader->scratch, &(bool){true}) &&
	    !ev_parse_line(text_in(&reader->name), ev);
}

static void
correct(struct pf_readback *readback, const struct pf_address *address, const struct ev *read,
    struct str record)
{
	struct pf_reader *reader = ((struct pf_own_system *)readback)->reader;

	if (!record.len) {
		keep(reader, read);
		return;
	}

	const Pf__Correction *correction = pf_unpack(reader, &pf__correction__descriptor, record);
	if (!correction || correction->is_dropped)
		return;

	struct ev ev = read ? *read : (struct ev){.kind = (enum ev_kind)correction->added_kind};
	enum ev_kind kind = ev.kind;
	ev_time duration =
	    correction->has_duration_ns ? correction->duration_ns * EV_NS : ev.duration;
	if ((kind != EV_SLICE && kind != EV_INSTANT && kind != EV_COUNTER && !ev_is_flow(kind)) ||
	    !correct_texts(reader, correction, &ev)) {
		diag_damage(reader->diag, "pftrace.bad_corrections",
		    "what ev2pftrace added to an event fits none in its packets; skipped that");
		return;
	}
	ev.kind = kind;
	ev.time = address->time * EV_NS + correction->start_ps;
	ev.duration = kind == EV_SLICE ? duration + correction->end_ps - correction->start_ps : 0;
	keep(reader, &ev);
}

/* Returns how many events the packets gave. */
static uint64_t
finish(struct pf_reader *reader)
{
	struct pf_own_system *system = reader->own_system;

	pf_readback_finish(&system->readback, system->time_shift);

	uint64_t count = system->readback.event_count;
	free(system);
	reader->own_system = NULL;
	return count;
}

static void
read_corrections(struct pf_reader *reader, struct str rest)
{
	struct wire_field count = pb_find(rest, WIRE_TAG(CORRECTIONS_EVENT_COUNT, WIRE_VARINT));
	uint64_t time = 0;

	for (struct str bytes; pb_next_bytes(&rest, CORRECTIONS_ENTRY, &bytes);) {
		time += pb_number(bytes, CORRECTION_TIME_STEP);

		struct str row = pb_bytes(bytes, CORRECTION_ROW);
		struct pf_address address = {(int64_t)time, (char)(row.len ? *row.ptr : 0),
		    text_trusted(str_after(row, row.len > 0)),
		    (uint32_t)pb_number(bytes, CORRECTION_PLACE)};
		char *to = bytes.len
		    ? pf_readback_add(&reader->own_system->readback, address, bytes.len)
		    : NULL;
		if (to)
			put_bytes(to, bytes.ptr, bytes.len);
	}
	if (rest.len)
		pf_count_damage(reader);
	if (count.tag && finish(reader) != count.value)
		diag_damage(reader->diag, "pftrace.missing_packets",
		    "scheduling, frames or logs that ev2pftrace wrote are missing; kept the rest");
}

void
pf_read_own_system(struct pf_reader *reader, struct pf_packet *packet)
{
	if (!reader->own_system &&
	    !(reader->own_system =
		    pf_readback_open(sizeof(struct pf_own_system), correct, reader->diag)))
		return;
	reader->own_system->reader = reader;
	reader->own_system->time_shift = reader->sequence ? reader->sequence->time_shift : 0;
	if (packet->kind == PACKET_OWN_CORRECTIONS) {
		if (unpack(reader, packet->payload))
			read_corrections(reader, buf_str(&reader->message));
	} else if (!pf_readback_read(&reader->own_system->readback, packet)) {
		pf_count_damage(reader);
	}
}

void
pf_end_own_system(struct pf_reader *reader)
{
	if (reader->own_system) {
		finish(reader);
		diag_damage(reader->diag, "pftrace.missing_corrections",
		    "what ev2pftrace added to scheduling, frames or logs is missing; kept what "
		    "their packets hold");
	}
}

struct keeper {
	struct ev_sink sink;
	struct pf_reader *reader;
};

static void
keep_line(struct ev_sink *sink, const struct ev *ev)
{
	keep(((struct keeper *)sink)->reader, ev);
}

void
pf_read_text_copy(struct pf_reader *reader, struct str packed)
{
	reader->saw_text_copy = true;
	if (unpack(reader, packed) && reader->message.len) {
		struct input in = input_over(&reader->message, 0);

		ev_decode(&in, NULL, &(struct keeper){{keep_line}, reader}.sink);
	}
}
