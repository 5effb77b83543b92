#include "format/pftrace/read/reader.h"

#include <stdlib.h>

#include "ev/scheduling.h"
#include "format/pftrace/android/android.pb-c.h"
#include "format/pftrace/chrome/bundle.pb-c.h"
#include "format/pftrace/gpu/gpu.pb-c.h"
#include "format/pftrace/read/payloads.h"
#include "format/pftrace/system/system.pb-c.h"
#include "store/ev_sorter.h"

void
pf_reader_start(struct pf_reader *reader, bool keeps_all, struct diag *diag)
{
	*reader = (struct pf_reader){.diag = diag,
	    .arena = {diag},
	    .records = pf_records_new(diag),
	    .args = pf_arguments_new(diag),
	    .stacks = pf_stacks_new(diag),
	    .skipped = pf_skipped_new(diag),
	    .sequences = table_new(sizeof(struct pf_sequence), diag),
	    .names = table_new(sizeof(struct buf), diag),
	    .played = pf_played_new(diag),
	    .events = sorter_open(SHARE_MEDIUM, diag)};
	reader->name = reader->categories = reader->fields = buf_new(diag);
	reader->flows = reader->message = reader->scratch = buf_new(diag);
	reader->ftrace = pf_ftrace_open(&reader->records.clocks, keeps_all, diag);
	pf_tracks_init(&reader->tracks, reader->ftrace, diag);
}

void
pf_reader_free(struct pf_reader *reader)
{
	TABLE_EACH (struct pf_sequence, sequence, &reader->sequences) {
		pf_sequence_clear(sequence);
		buf_free(&sequence->heap_dumps);
	}
	table_free(&reader->sequences);
	pf_end_own_system(reader);
	pf_played_free(&reader->played);
	sorter_close(reader->events);
	free(reader->usual);
	pf_ftrace_close(reader->ftrace);
	table_free(&reader->skipped);
	table_free_bufs(&reader->names);
	pf_stacks_free(&reader->stacks);
	slabs_free(&reader->arena.slabs);
	pf_records_free(&reader->records);
	pf_tracks_free(&reader->tracks);
	pf_arguments_free(&reader->args);
	BUFS_FREE(&reader->name, &reader->categories, &reader->fields, &reader->flows,
	    &reader->message, &reader->scratch);
}

void
pf_count_damage(struct pf_reader *reader)
{
	diag_damage(
	    reader->diag, "pftrace.bad_messages", "a packet's contents are damaged; skipped them");
}

const void *
pf_unpack(struct pf_reader *reader, const ProtobufCMessageDescriptor *type, struct str bytes)
{
	const ProtobufCMessage *message = arena_unpack(&reader->arena, type, bytes);

	if (!message)
		pf_count_damage(reader);
	else if (type != &pf__event__descriptor) /* whose unknown fields are arguments */
		pf_skip_unread(&reader->skipped, message);
	return message;
}

int64_t
pf_packet_time(struct pf_reader *reader)
{
	struct pf_reading time = reader->time;

	if (time.valid && pf_clocks_convert(&reader->records.clocks, &time) && time.valid)
		return time.ns;
	return reader->records.latest;
}

void
pf_set_time(struct pf_reader *reader, uint32_t clock, uint64_t count, uint64_t unit_ns)
{
	struct pf_reading *time = &reader->time;

	*time = pf_clocks_read(&reader->records.clocks, reader->sequence->id, clock, 0);
	time->valid = !__builtin_mul_overflow(count, unit_ns, &time->ns);
}

struct pf_head
pf_at_place(struct pf_reader *reader, struct text process, struct text track)
{
	return (struct pf_head){
	    .place = ev_tracks_add(&reader->tracks.places.named, process, track, 0),
	    .where = AT_PLACE};
}

struct pf_head
pf_at_cpu(struct pf_reader *reader, uint64_t cpu)
{
	struct buf *label = &reader->tracks.label;

	text_keep(label, TEXT(EV_CPU_TRACK));
	text_add_uint(label, cpu);
	return pf_at_place(reader, TEXT(EV_CPU_PROCESS), text_in(label));
}

void
pf_put_event(struct pf_reader *reader, struct pf_head head, enum ev_kind kind, struct text name)
{
	struct pf_record record = pf_record_new(head, (char)kind, name, text_in(&reader->fields));

	pf_records_add(&reader->records, &reader->time, &record);
}

void
pf_put_fact(struct pf_reader *reader, struct text name)
{
	struct ev fact = {.kind = EV_FACT, .name = name, .fields = text_in(&reader->fields)};

	if (fact.fields.len)
		sorter_add_ev(reader->events, &fact, 0);
}

void
pf_keep_name(struct pf_reader *reader, enum pf_name_set set, uint64_t id, struct str bytes)
{
	uint64_t key[] = {set, id};
	struct buf *name = table_add(&reader->names, STR_OF(key), NULL);

	if (name) {
		name->diag = reader->diag;
		name->len = 0;
		buf_add(name, bytes);
	}
}

struct str
pf_kept_name(const struct pf_reader *reader, enum pf_name_set set, uint64_t id)
{
	uint64_t key[] = {set, id};
	const struct buf *name = table_find(&reader->names, STR_OF(key));

	return name ? buf_str(name) : STR("");
}

static void
read_snapshot(struct pf_reader *reader, const void *snapshot)
{
	pf_clocks_snapshot(&reader->records.clocks, reader->sequence->id, snapshot);
}

/* Frames are only checked now, while their offset is known, and are read in time order. */
static void
keep_frame(
    struct pf_reader *reader, const ProtobufCMessageDescriptor *type, char kind, struct str payload)
{
	if (pf_unpack(reader, type, payload))
		pf_records_add(&reader->records, &reader->time,
		    &(struct pf_record){.head.kind = kind, .message = payload});
}

static void
read_graphics_frame(struct pf_reader *reader, struct str payload)
{
	keep_frame(reader, &pf__graphics_frame__descriptor, RECORD_GRAPHICS_FRAME, payload);
}

static void
read_timeline(struct pf_reader *reader, struct str payload)
{
	keep_frame(reader, &pf__timeline_event__descriptor, RECORD_FRAME_TIMELINE, payload);
}

static void
read_extensions(struct pf_reader *reader, struct str payload)
{
	if (!pf_schema_read(&reader->args.schema, payload))
		pf_count_damage(reader);
}

/* A recording has one configuration, at its start. */
static void
read_config(struct pf_reader *reader, struct str payload)
{
	(void)payload;
	pf_skip_packet(&reader->skipped, PACKET_CONFIG);
	if (reader->saw_config) {
		reader->tracks.trace++;
		diag_note(reader->diag, "pftrace.joined_traces",
		    "another trace starts here; kept their tracks apart, but not their clocks, "
		    "pids or flow ids");
	}
	reader->saw_config = true;
}

static void
read_ftrace(struct pf_reader *reader, struct str payload)
{
	struct pf_origin origin = reader->origin;

	origin.offset += (uintptr_t)payload.ptr - (uintptr_t)reader->start;
	pf_ftrace_read(reader->ftrace, payload, origin, reader->sequence);
}

static void
read_ftrace_stats(struct pf_reader *reader, struct str payload)
{
	pf_ftrace_stats(reader->ftrace, payload);
	pf_skip_packet(&reader->skipped, PACKET_FTRACE_STATS);
}

/* A payload is either unpacked as a type and then taken, or read from its bytes. */
static const struct payload {
	const ProtobufCMessageDescriptor *type;
	pf_message_reader *take;
	pf_payload_reader *read;
} payloads[] = {
    [PACKET_FTRACE] = {.read = read_ftrace},
    [PACKET_FTRACE_STATS] = {.read = read_ftrace_stats},
    [PACKET_PROCESS_TREE] = {&pf__process_tree__descriptor, pf_read_tree},
    [PACKET_CHROME_EVENTS] = {&pf__chrome_bundle__descriptor, pf_read_chrome_events},
    [PACKET_SNAPSHOT] = {&pf__snapshot__descriptor, read_snapshot},
    [PACKET_SYSTEM_STATS] = {&pf__system_stats__descriptor, pf_read_system_stats},
    [PACKET_PROCESS_STATS] = {.read = pf_read_process_stats},
    [PACKET_EVENT] = {&pf__event__descriptor, pf_read_event},
    [PACKET_CONFIG] = {.read = read_config},
    [PACKET_HEAP_PROFILE] = {&pf__heap_profile__descriptor, pf_read_heap_profile},
    [PACKET_BATTERY] = {&pf__battery__descriptor, pf_read_battery},
    [PACKET_LOG] = {&pf__logcat__descriptor, pf_read_log},
    [PACKET_POWER_RAILS] = {&pf__power_rails__descriptor, pf_read_power_rails},
    [PACKET_PROCESS] = {&pf__process__descriptor, pf_read_process},
    [PACKET_THREAD] = {&pf__thread__descriptor, pf_read_thread},
    [PACKET_PACKAGES] = {&pf__packages__descriptor, pf_read_packages},
    [PACKET_GPU_COUNTERS] = {&pf__gpu_counters__descriptor, pf_read_gpu_counters},
    [PACKET_GPU_STAGE] = {&pf__gpu_stage__descriptor, pf_read_gpu_stage},
    [PACKET_STREAMED_SAMPLES] = {&pf__streamed_samples__descriptor, pf_read_streamed_samples},
    [PACKET_GRAPHICS_FRAME] = {.read = read_graphics_frame},
    [PACKET_TRACK] = {&pf__track__descriptor, pf_read_track},
    [PACKET_SYMBOLS] = {&pf__symbols__descriptor, pf_read_symbols},
    [PACKET_GPU_LOG] = {&pf__gpu_log__descriptor, pf_read_gpu_log},
    [PACKET_PERF_SAMPLE] = {&pf__perf_sample__descriptor, pf_read_perf_sample},
    [PACKET_DISPLAY_STATE] = {&pf__display_state__descriptor, pf_read_display_state},
    [PACKET_GPU_MEMORY] = {&pf__gpu_memory__descriptor, pf_read_gpu_memory},
    [PACKET_EXTENSIONS] = {.read = read_extensions},
    [PACKET_FRAME_TIMELINE] = {.read = read_timeline},
    [PACKET_PROPERTIES] = {&pf__properties__descriptor, pf_read_properties},
    [PACKET_CLOCK_SYNC] = {.read = pf_read_clock_sync},
    [PACKET_ATTRIBUTES] = {&pf__attributes__descriptor, pf_read_attributes},
    [PACKET_STACK_SAMPLE] = {&pf__stack_sample__descriptor, pf_read_stack_sample},
};

/* False if its kind is not in the table. */
static bool
read_listed(struct pf_reader *reader, uint32_t kind, struct str bytes)
{
	const struct payload *row = &payloads[kind < COUNT_OF(payloads) ? kind : 0];
	const void *message;

	if (row->read)
		row->read(reader, bytes);
	else if (row->type && (message = pf_unpack(reader, row->type, bytes)))
		row->take(reader, message);
	return row->read || row->type;
}

void
pf_read_payload(struct pf_reader *reader, const struct pf_packet *packet)
{
	uint32_t kind = packet->kind == PACKET_OWN_END ? PACKET_EVENT : packet->kind;
	struct pf_reading time = reader->time;

	if (kind == PACKET_EVENT && pf_read_usual_event(reader, packet->payload))
		return;

	/* The first sequence's trees only repeat its facts. For the rest, see own_text_copy. */
	if (reader->sequence->own && kind == PACKET_PROCESS_TREE)
		return;
	reader->fields.len = 0;
	if (reader->sequence->own &&
	    (kind == PACKET_FTRACE || kind == PACKET_LOG || kind == PACKET_FRAME_TIMELINE))
		reader->needs_text_copy = true;
	else if (kind == PACKET_OWN_TEXT_COPY)
		pf_read_text_copy(reader, packet->payload);
	else if (!read_listed(reader, kind, packet->payload) &&
	    !pf_read_typed_packet(reader, kind, packet->payload))
		pf_skip_packet(&reader->skipped, kind);
	reader->time = time;
}

static struct pf_sequence *
find_sequence(struct pf_reader *reader, uint32_t id, bool *is_new)
{
	struct pf_sequence *sequence = reader->sequence;

	*is_new = false;
	if (!sequence || sequence->id != id)
		sequence = table_add(&reader->sequences, STR_OF(id), is_new);
	if (*is_new)
		pf_sequence_init(sequence, id, reader->diag);
	if (sequence && sequence->trace != reader->tracks.trace) {
		sequence->trace = reader->tracks.trace;
		*is_new = true;
	}
	reader->args.sequence = sequence;
	return reader->sequence = sequence;
}

/* The mark goes at the last time that the sequence gave. */
static void
mark_loss(struct pf_reader *reader, struct pf_sequence *sequence)
{
	diag_warn(reader->diag, "pftrace.losses", "the profiler lost packets before this one");
	reader->fields.len = 0;
	ev_add_attr(&reader->fields, TEXT("cat"), TEXT(EV_LOSS_CATEGORY));
	ev_add_uint(&reader->fields, TEXT("sequence"), sequence->id);
	reader->time = sequence->latest;
	if (reader->time.valid)
		pf_put_event(reader,
		    sequence->has_thread ? pf_on_own_thread(sequence)
					 : pf_at_place(reader, TEXT(""), TEXT("")),
		    EV_INSTANT, TEXT(EV_LOSS_NAME));
}

/* False if the packet needs a state that is not there. */
static bool
follow_flags(struct pf_reader *reader, const struct pf_packet *packet, bool is_first)
{
	struct pf_sequence *sequence = reader->sequence;

	/* The service says of every sequence's first packet that it follows a loss. */
	if (packet->follows_loss && !is_first) {
		mark_loss(reader, sequence);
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

static void
read_interned(struct pf_reader *reader, struct str tables)
{
	for (struct wire_field entry; wire_next(&tables, &entry);) {
		if (!pb_is_message(entry.bytes))
			pf_count_damage(reader);
		else if (!pf_sequence_intern(reader->sequence, wire_number(&entry), entry.bytes))
			pf_skip_field(&reader->skipped, "Interned", NULL, wire_number(&entry));
	}
	if (tables.len)
		pf_count_damage(reader);
}

bool
pf_begin_packet(struct pf_reader *reader, const struct pf_packet *packet)
{
	bool is_first;
	struct pf_sequence *sequence = find_sequence(reader, packet->sequence_id, &is_first);
	const Pf__Defaults *defaults;

	if (!sequence || !follow_flags(reader, packet, is_first))
		return false;
	if (packet->unknown)
		pf_skip_field(&reader->skipped, "Packet", NULL, packet->unknown);
	if (packet->defaults.ptr &&
	    (defaults = pf_unpack(reader, &pf__defaults__descriptor, packet->defaults)))
		pf_sequence_set_defaults(sequence, defaults);
	if (packet->interned.len)
		read_interned(reader, packet->interned);
	reader->trusted_pid = packet->trusted_pid;
	reader->time = (struct pf_reading){0};
	if (packet->has_timestamp)
		sequence->latest = reader->time = pf_clocks_read(&reader->records.clocks,
		    sequence->id, packet->clock_id ? packet->clock_id : sequence->clock_id,
		    packet->timestamp);
	return true;
}

void
pf_end_packets(struct pf_reader *reader)
{
	for (size_t i = 0; i < table_count(&reader->sequences); i++) {
		reader->sequence = table_at(&reader->sequences, i);
		reader->time = reader->sequence->latest;
		pf_read_waiting_dumps(reader);
	}
	pf_end_own_system(reader);
	if (reader->needs_text_copy && !reader->saw_text_copy)
		diag_damage(reader->diag, "pftrace.missing_text_copy",
		    "the ev text that holds this trace's scheduling, frames or logs is missing");
	pf_skipped_report(&reader->skipped);
}
