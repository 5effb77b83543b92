#include "format/spe/recording.h"

#include <inttypes.h>

#include "base/limits.h"
#include "format/spe/names.h"

/* How much may wait for buffers, or for the end of a round, that do not come. */
#define WAITING_LIMIT (4 * MIB)
#define RECORDS_BETWEEN_CHECKS 65536

enum { AUX_TRUNCATED = 1, AUX_OVERWRITE = 2, AUX_PARTIAL = 4, AUX_COLLISION = 8 };

struct spe_recording
spe_recording_new(struct spe_context *context, const struct perf_file *file)
{
	return (struct spe_recording){.context = context,
	    .header = &file->header,
	    .backlog = spe_backlog_new(file->in, file->is_live),
	    .streams = table_new(sizeof(struct spe_stream), context->diag)};
}

static void
refuse(struct spe_recording *recording)
{
	input_nowhere(recording->backlog.in);
	diag_fail(recording->context->diag,
	    "this perf.data has no SPE data; use perf2ev for its other samples, or capture some "
	    "with: perf record -e arm_spe// -- COMMAND");
}

/* Without a CPU, the stream is a thread's. NULL without memory. */
static struct spe_stream *
find_stream(struct spe_recording *recording, uint32_t cpu, uint32_t tid)
{
	const uint32_t key[] = {cpu, cpu == PERF_NONE ? tid : PERF_NONE};
	bool added = false;
	struct spe_stream *stream = table_add(&recording->streams, STR_OF(key), &added);

	if (added) {
		uint64_t midr;
		bool has_midr = parse_hex(buf_str(&recording->header->cpuid), &midr);

		spe_stream_init(stream, recording->context, key[0], key[1]);
		stream->source_names = spe_source_names(has_midr ? midr : 0);
	}
	return stream;
}

static struct spe_stream *
stream_of(struct spe_recording *recording, const struct perf_record *record)
{
	uint32_t cpu = recording->is_per_thread ? PERF_NONE : record->trailer.cpu;

	return find_stream(recording, cpu, record->trailer.tid);
}

static void
take_switch(struct spe_recording *recording, const struct perf_record *record)
{
	struct perf_threads *threads = &recording->context->samples->tasks->threads;
	struct spe_stream *stream = stream_of(recording, record);
	uint32_t own = record->trailer.tid;
	uint32_t other = PERF_NONE;
	bool leaves = record->misc & PERF_MISC_SWITCH_OUT;

	perf_threads_notice(threads, record->trailer.pid, own);
	if (record->type == PERF_SWITCH_CPU_WIDE) {
		other = perf_u32(record, 4);
		perf_threads_notice(threads, perf_u32(record, 0), other);
	}
	if (stream && stream->cpu != PERF_NONE)
		spe_timeline_switch(&stream->timeline, record->trailer.time,
		    leaves ? own : PERF_NONE, leaves ? other : own);
}

static void
take_trace_start(struct spe_recording *recording, const struct perf_record *record)
{
	struct spe_stream *stream = stream_of(recording, record);
	uint32_t tid = perf_u32(record, 4);

	perf_threads_notice(&recording->context->samples->tasks->threads, perf_u32(record, 0), tid);
	if (!stream)
		return;
	spe_timeline_restart(&stream->timeline, record->trailer.time, tid);
}

static void
take_aux(struct spe_recording *recording, const struct perf_record *record)
{
	struct diag *diag = recording->context->diag;
	struct spe_stream *stream = stream_of(recording, record);
	uint64_t start = perf_u64(record, 0);
	uint64_t flags = perf_u64(record, 16);
	struct spe_run run = {
	    start, start + perf_u64(record, 8), record->trailer.time, record->trailer.tid};
	bool truncated = flags & (AUX_TRUNCATED | AUX_PARTIAL);

	recording->is_in_round |= !(flags & AUX_OVERWRITE);
	perf_threads_notice(
	    &recording->context->samples->tasks->threads, record->trailer.pid, run.tid);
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
	struct spe_loss loss = {TEXT("kernel"), .records = perf_u64(record, 8)};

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

/* After a header, each CPU has a marker, its number, a count of further words, and its MIDR. */
static void
take_cores(struct spe_recording *recording, const struct perf_record *record)
{
	size_t words = record->body.len / 8;

	for (size_t at = 1 + (size_t)MIN(perf_u64(record, 16), words); at + 4 <= words;
	     at += 3 + (size_t)MIN(perf_u64(record, 8 * at + 16), words)) {
		struct spe_stream *stream =
		    find_stream(recording, perf_u32(record, 8 * at + 8), PERF_NONE);
		uint64_t midr = perf_u64(record, 8 * at + 24);

		if (stream && midr)
			stream->source_names = spe_source_names(midr);
	}
}

static void
take_info(struct spe_recording *recording, const struct perf_record *record)
{
	if (!spe_is_announced(record)) {
		refuse(recording);
		return;
	}
	if (!recording->is_spe)
		spe_put_clock(recording->context->samples, recording->header->attrs.clock);
	recording->is_spe = true;
	if (record->body.len == 24)
		recording->is_per_thread = !perf_u64(record, 16);
	else if (record->body.len > 24)
		take_cores(recording, record);
}

static void
take_clock(struct spe_recording *recording, const struct perf_record *record)
{
	struct spe_clock clock = {.shift = perf_u64(record, 0),
	    .mult = perf_u64(record, 8),
	    .zero = perf_u64(record, 16),
	    .mask = UINT64_MAX};
	bool is_long = record->body.len >= 48;

	clock.is_known = clock.mult && clock.shift < 64 && (!is_long || record->body.ptr[40]);
	if (is_long && record->body.ptr[41]) {
		clock.cycles = perf_u64(record, 24);
		clock.mask = perf_u64(record, 32);
	}
	recording->context->clock = clock;
}

static void (*const readers[])(
    struct spe_recording *recording, const struct perf_record *record) = {
    [PERF_LOST] = take_lost,
    [PERF_SAMPLE] = take_sample,
    [PERF_AUX] = take_aux,
    [PERF_ITRACE_START] = take_trace_start,
    [PERF_SWITCH] = take_switch,
    [PERF_SWITCH_CPU_WIDE] = take_switch,
    [PERF_FINISHED_ROUND] = take_round,
    [PERF_AUXTRACE_INFO] = take_info,
    [PERF_TIME_CONV] = take_clock,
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
		spe_stream_halve_timeline(table_at(&recording->streams, i));
}

void
spe_recording_take(struct spe_recording *recording, const struct perf_record *record)
{
	bool is_own = record->type < COUNT_OF(readers) && readers[record->type];

	if (!is_own && !perf_tasks_take(recording->context->samples->tasks, record))
		return;
	recording->latest = MAX(recording->latest, record->trailer.time);
	if (is_own)
		readers[record->type](recording, record);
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
	recording->is_per_thread = cpu == PERF_NONE;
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
	for (size_t i = 0; i < table_count(&recording->streams) && !diag->stopped; i++)
		is_whole &= spe_stream_finish(table_at(&recording->streams, i));
	if (diag->status == STATUS_OK && recording->backlog.is_live && !is_whole) {
		input_mark(recording->backlog.in);
		diag_damage(diag, "spe.cut_input", "the stream ends before perf had finished");
	}
	if (diag->status == STATUS_OK && !recording->has_data && !recording->has_others)
		refuse(recording);
}

void
spe_recording_free(struct spe_recording *recording)
{
	for (size_t i = 0; i < table_count(&recording->streams); i++)
		spe_stream_free(table_at(&recording->streams, i));
	table_free(&recording->streams);
	spe_backlog_free(&recording->backlog);
}
