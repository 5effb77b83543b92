#include "format/spe/recording.h"

#include <inttypes.h>

#include "base/limits.h"
#include "format/spe/names.h"

/* How much may wait for buffers, or for the end of a round, that do not come. */
#define WAITING_LIMIT (4 * MIB)
#define RECORDS_BETWEEN_CHECKS 65536

enum { MISC_EXEC = 0x2000, MISC_SWITCH_OUT = 0x2000 };
enum { MISC_HAS_BUILD_ID = 0x4000, MISC_HAS_BUILD_ID_SIZE = 0x8000 };
enum { AUX_TRUNCATED = 1, AUX_OVERWRITE = 2, AUX_PARTIAL = 4, AUX_COLLISION = 8 };
enum { AUXTRACE_SPE = 4 };

struct spe_recording
spe_recording_new(struct spe_context *context, struct input *in, bool is_live)
{
	return (struct spe_recording){.context = context,
	    .attrs = perf_attrs_new(in->diag),
	    .backlog = spe_backlog_new(in, is_live),
	    .streams = table_new(sizeof(struct spe_stream), in->diag)};
}

static void
refuse(struct spe_recording *recording)
{
	input_nowhere(recording->backlog.in);
	diag_fail(recording->context->diag,
	    "this perf.data has no SPE data; capture some with: perf record -e arm_spe// -- "
	    "COMMAND");
}

/* Without a CPU, the stream is a thread's. NULL without memory. */
static struct spe_stream *
find_stream(struct spe_recording *recording, uint32_t cpu, uint32_t tid)
{
	const uint32_t key[] = {cpu, cpu == SPE_NONE ? tid : SPE_NONE};
	bool added = false;
	struct spe_stream *stream = table_add(&recording->streams, STR_OF(key), &added);

	if (added) {
		spe_stream_init(stream, recording->context, key[0], key[1]);
		stream->source_names = spe_source_names(recording->midr);
	}
	return stream;
}

static struct spe_stream *
stream_of(struct spe_recording *recording, const struct perf_record *record)
{
	uint32_t cpu = recording->is_per_thread ? SPE_NONE : record->trailer.cpu;

	return find_stream(recording, cpu, record->trailer.tid);
}

static uint32_t
u32_at(const struct perf_record *record, size_t offset)
{
	return load_u32(record->body.ptr + offset);
}

static uint64_t
u64_at(const struct perf_record *record, size_t offset)
{
	return load_u64(record->body.ptr + offset);
}

static struct str
name_at(struct str body, size_t offset)
{
	return (struct str){body.ptr + offset, strnlen(body.ptr + offset, body.len - offset)};
}

static struct spe_build_id
build_id_at(const struct perf_record *record, size_t offset, size_t size_offset)
{
	return spe_build_id_of(
	    (struct str){record->body.ptr + offset, (uint8_t)record->body.ptr[size_offset]});
}

static void
take_mmap(struct spe_recording *recording, const struct perf_record *record)
{
	struct spe_samples *samples = recording->context->samples;
	bool is_long = record->type == PERF_MMAP2;
	struct spe_mmap mmap = {record->trailer.time, u32_at(record, 0), u64_at(record, 8),
	    u64_at(record, 16), u64_at(record, 24), name_at(record->body, is_long ? 64 : 32)};

	if (is_long && record->misc & MISC_HAS_BUILD_ID)
		mmap.build_id = build_id_at(record, 36, 32);
	spe_maps_add(&samples->maps, &mmap);
	spe_threads_notice(&samples->threads, mmap.pid, u32_at(record, 4));
}

static void
take_build_id(struct spe_recording *recording, const struct perf_record *record)
{
	struct spe_build_id id = record->misc & MISC_HAS_BUILD_ID_SIZE
	    ? build_id_at(record, 4, 24)
	    : spe_build_id_of(str_after(record->body, 4));

	spe_maps_set_build_id(&recording->context->samples->maps, name_at(record->body, 28), id);
}

static void
take_comm(struct spe_recording *recording, const struct perf_record *record)
{
	struct spe_samples *samples = recording->context->samples;
	uint32_t pid = u32_at(record, 0);

	spe_threads_name(&samples->threads, record->trailer.time, pid, u32_at(record, 4),
	    name_at(record->body, 8));
	if (record->misc & MISC_EXEC)
		spe_maps_start(&samples->maps, record->trailer.time, pid, SPE_NONE);
}

static void
take_fork(struct spe_recording *recording, const struct perf_record *record)
{
	struct spe_samples *samples = recording->context->samples;
	uint64_t time = record->trailer.time;
	uint32_t pid = u32_at(record, 0);
	uint32_t parent = u32_at(record, 4);

	/* What ran before the recording has a name and maps of its own. */
	if (!time) {
		spe_threads_notice(&samples->threads, pid, u32_at(record, 8));
		return;
	}
	spe_threads_fork(&samples->threads, time, pid, u32_at(record, 8), u32_at(record, 12));
	if (pid != parent)
		spe_maps_start(&samples->maps, time, pid, parent);
}

static void
take_switch(struct spe_recording *recording, const struct perf_record *record)
{
	struct spe_threads *threads = &recording->context->samples->threads;
	struct spe_stream *stream = stream_of(recording, record);
	uint32_t own = record->trailer.tid;
	uint32_t other = SPE_NONE;
	bool leaves = record->misc & MISC_SWITCH_OUT;

	spe_threads_notice(threads, record->trailer.pid, own);
	if (record->type == PERF_SWITCH_CPU_WIDE) {
		other = u32_at(record, 4);
		spe_threads_notice(threads, u32_at(record, 0), other);
	}
	if (stream && stream->cpu != SPE_NONE)
		spe_timeline_switch(&stream->timeline, record->trailer.time,
		    leaves ? own : SPE_NONE, leaves ? other : own);
}

static void
take_trace_start(struct spe_recording *recording, const struct perf_record *record)
{
	struct spe_stream *stream = stream_of(recording, record);
	uint32_t tid = u32_at(record, 4);

	spe_threads_notice(&recording->context->samples->threads, u32_at(record, 0), tid);
	if (!stream)
		return;
	spe_timeline_restart(&stream->timeline, record->trailer.time, tid);
}

static void
take_aux(struct spe_recording *recording, const struct perf_record *record)
{
	struct diag *diag = recording->context->diag;
	struct spe_stream *stream = stream_of(recording, record);
	uint64_t start = u64_at(record, 0);
	uint64_t flags = u64_at(record, 16);
	struct spe_run run = {
	    start, start + u64_at(record, 8), record->trailer.time, record->trailer.tid};
	bool truncated = flags & (AUX_TRUNCATED | AUX_PARTIAL);

	recording->is_in_round |= !(flags & AUX_OVERWRITE);
	spe_threads_notice(&recording->context->samples->threads, record->trailer.pid, run.tid);
	if (truncated)
		diag_warn(diag, "spe.truncated_buffers",
		    "a buffer filled and samples were lost; give perf record a larger -m or -c");
	if (flags & AUX_COLLISION)
		diag_warn(diag, "spe.collisions",
		    "the core dropped samples that collided; give perf record a larger -c");
	/* A snapshot's offsets say nothing of the bytes that perf kept. */
	if (stream && !(flags & AUX_OVERWRITE))
		spe_timeline_add_run(&stream->timeline, run, truncated);
}

static void
take_lost(struct spe_recording *recording, const struct perf_record *record)
{
	struct spe_stream *stream = stream_of(recording, record);
	struct spe_loss loss = {TEXT("kernel"), .records = u64_at(record, 8)};

	diag_warn(recording->context->diag, "spe.overruns",
	    "the kernel dropped records, so names, maps or threads may be missing");
	diag_count(recording->context->diag, "spe.lost_events", loss.records);
	if (!stream)
		return;
	spe_timeline_lose_track(&stream->timeline);
	spe_stream_put_loss(stream, &loss, record->trailer.time);
}

static void
take_sample(struct spe_recording *recording, const struct perf_record *record)
{
	(void)record;
	if (recording->is_spe)
		diag_count(recording->context->diag, "spe.other_samples", 1);
	else
		refuse(recording);
}

static void
take_round(struct spe_recording *recording, const struct perf_record *record)
{
	(void)record;
	recording->is_in_round = false;
	spe_backlog_end_round(&recording->backlog);
}

static void
take_attr(struct spe_recording *recording, const struct perf_record *record)
{
	size_t size = MIN(MAX(u32_at(record, 4), (size_t)PERF_ATTR_SIZE), record->body.len);

	perf_attrs_add(&recording->attrs, (struct str){record->body.ptr, size});
	for (; size + sizeof(uint64_t) <= record->body.len; size += sizeof(uint64_t))
		perf_attrs_add_id(&recording->attrs, u64_at(record, size));
}

void
spe_recording_set_cpuid(struct spe_recording *recording, struct str feature)
{
	uint64_t midr;

	if (feature.len > sizeof(uint32_t) && parse_hex(name_at(feature, sizeof(uint32_t)), &midr))
		recording->midr = midr;
}

static void
take_feature(struct spe_recording *recording, const struct perf_record *record)
{
	if (u64_at(record, 0) == PERF_CPUID)
		spe_recording_set_cpuid(recording, str_after(record->body, sizeof(uint64_t)));
}

/* After a header, each CPU has a marker, its number, a count of further words, and its MIDR. */
static void
take_cores(struct spe_recording *recording, const struct perf_record *record)
{
	size_t words = record->body.len / 8;

	for (size_t at = 1 + MIN(u64_at(record, 16), words); at + 4 <= words;
	     at += 3 + MIN(u64_at(record, 8 * at + 16), words)) {
		struct spe_stream *stream =
		    find_stream(recording, u32_at(record, 8 * at + 8), SPE_NONE);
		uint64_t midr = u64_at(record, 8 * at + 24);

		if (stream && midr)
			stream->source_names = spe_source_names(midr);
	}
}

static void
take_info(struct spe_recording *recording, const struct perf_record *record)
{
	if (u32_at(record, 0) != AUXTRACE_SPE) {
		refuse(recording);
		return;
	}
	if (!recording->is_spe)
		spe_put_clock(recording->context->samples, recording->attrs.clock);
	recording->is_spe = true;
	if (record->body.len == 24)
		recording->is_per_thread = !u64_at(record, 16);
	else if (record->body.len > 24)
		take_cores(recording, record);
}

static void
take_clock(struct spe_recording *recording, const struct perf_record *record)
{
	struct spe_clock clock = {.shift = u64_at(record, 0),
	    .mult = u64_at(record, 8),
	    .zero = u64_at(record, 16),
	    .mask = UINT64_MAX};
	bool is_long = record->body.len >= 48;

	clock.is_known = clock.mult && clock.shift < 64 && (!is_long || record->body.ptr[40]);
	if (is_long && record->body.ptr[41]) {
		clock.cycles = u64_at(record, 24);
		clock.mask = u64_at(record, 32);
	}
	recording->context->clock = clock;
}

static const struct {
	void (*take)(struct spe_recording *recording, const struct perf_record *record);
	size_t size; /* of the body, at least */
} readers[] = {
    [PERF_MMAP] = {take_mmap, 32},
    [PERF_LOST] = {take_lost, 16},
    [PERF_COMM] = {take_comm, 8},
    [PERF_FORK] = {take_fork, 16},
    [PERF_SAMPLE] = {take_sample, 0},
    [PERF_MMAP2] = {take_mmap, 64},
    [PERF_AUX] = {take_aux, 24},
    [PERF_ITRACE_START] = {take_trace_start, 8},
    [PERF_SWITCH] = {take_switch, 0},
    [PERF_SWITCH_CPU_WIDE] = {take_switch, 8},
    [PERF_ATTR] = {take_attr, PERF_ATTR_SIZE},
    [PERF_BUILD_ID] = {take_build_id, 28},
    [PERF_FINISHED_ROUND] = {take_round, 0},
    [PERF_AUXTRACE_INFO] = {take_info, 8},
    [PERF_TIME_CONV] = {take_clock, 24},
    [PERF_FEATURE] = {take_feature, 8},
};

static size_t
waiting_size(const struct spe_recording *recording)
{
	size_t size = spe_backlog_size(&recording->backlog);

	for (size_t i = 0; i < table_count(&recording->streams); i++)
		size += spe_timeline_size(
		    &((const struct spe_stream *)table_at(&recording->streams, i))->timeline);
	return size;
}

static void
limit_waiting(struct spe_recording *recording)
{
	if (++recording->unchecked < MAX(RECORDS_BETWEEN_CHECKS, table_count(&recording->streams)))
		return;
	recording->unchecked = 0;
	if (waiting_size(recording) > WAITING_LIMIT)
		spe_backlog_flush(&recording->backlog);
	if (waiting_size(recording) <= WAITING_LIMIT)
		return;
	diag_warn(recording->context->diag, "spe.forgotten_switches",
	    "over %zu MiB of switches wait for their samples; some samples may lack a thread",
	    WAITING_LIMIT / MIB);
	for (size_t i = 0; i < table_count(&recording->streams); i++)
		spe_stream_shed(table_at(&recording->streams, i));
}

void
spe_recording_take(struct spe_recording *recording, struct perf_record *record)
{
	if (record->type >= COUNT_OF(readers) || !readers[record->type].take)
		return;

	bool has_trailer = record->type < PERF_ATTR && record->type != PERF_SAMPLE;
	if ((has_trailer &&
		!perf_take_trailer(&recording->attrs, &record->body, &record->trailer)) ||
	    record->body.len < readers[record->type].size) {
		diag_damage(recording->context->diag, "spe.bad_perf_records",
		    "a record of type %" PRIu32 " is too short; skipped it", record->type);
		return;
	}
	if (has_trailer)
		recording->latest = MAX(recording->latest, record->trailer.time);
	readers[record->type].take(recording, record);
	limit_waiting(recording);
}

bool
spe_recording_take_buffer(struct spe_recording *recording, struct str body, uint64_t available)
{
	uint32_t cpu = load_u32(body.ptr + 32);
	struct spe_buffer buffer = {find_stream(recording, cpu, load_u32(body.ptr + 28)),
	    load_u64(body.ptr + 8), load_u64(body.ptr), recording->latest};

	if (!recording->is_spe)
		refuse(recording);
	if (recording->context->diag->stopped)
		return false;
	recording->is_per_thread = cpu == SPE_NONE;
	recording->has_data = true;
	limit_waiting(recording);
	return spe_backlog_add(&recording->backlog, buffer, available);
}

void
spe_recording_finish(struct spe_recording *recording)
{
	struct diag *diag = recording->context->diag;
	/* A pipe has no length to go by, but perf ends every round that it starts. */
	bool is_whole = !recording->is_in_round;

	spe_backlog_flush(&recording->backlog);
	for (size_t i = 0; i < table_count(&recording->streams); i++) {
		struct spe_stream *stream = table_at(&recording->streams, i);

		if (!diag->stopped)
			is_whole &= spe_stream_finish(stream);
		spe_stream_free(stream);
	}
	if (diag->status == STATUS_OK && recording->backlog.is_live && !is_whole) {
		input_mark(recording->backlog.in);
		diag_damage(diag, "spe.cut_input", "the stream ends before perf had finished");
	}
	if (diag->status == STATUS_OK && !recording->has_data)
		refuse(recording);
	table_free(&recording->streams);
	spe_backlog_free(&recording->backlog);
	perf_attrs_free(&recording->attrs);
}
