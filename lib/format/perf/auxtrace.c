#include "format/perf/auxtrace.h"

#include "base/limits.h"
#include "format/spe/names.h"

/* How much may wait for buffers, or for the end of a round, that do not come. */
#define WAITING_LIMIT (4 * MIB)
#define RECORDS_BETWEEN_CHECKS 65536

enum { AUX_TRUNCATED = 1, AUX_OVERWRITE = 2, AUX_PARTIAL = 4, AUX_COLLISION = 8 };

bool
perf_aux_open(struct perf_aux *aux, const struct perf_file *file, struct perf_system *system,
    const char *symbol_folder)
{
	*aux = (struct perf_aux){.system = system,
	    .header = &file->header,
	    .waiting = aux_buffers_new(file->in, file->is_live),
	    .streams = table_new(sizeof(struct spe_stream), file->in->diag)};
	return spe_context_open(&aux->context,
	    (struct spe_system){
		&system->tasks, &system->maps, &file->header.machine, symbol_folder},
	    file->in->diag);
}

static void
refuse(struct perf_aux *aux)
{
	input_nowhere(aux->waiting.in);
	diag_fail(aux->context.diag,
	    "this perf.data has no SPE data; use perf2ev for its other samples, or capture some "
	    "with: perf record -e arm_spe// -- COMMAND");
}

/* Without a CPU, the stream is a thread's. NULL without memory. */
static struct spe_stream *
find_stream(struct perf_aux *aux, uint32_t cpu, uint32_t tid)
{
	const uint32_t key[] = {cpu, cpu == NO_ID ? tid : NO_ID};
	bool added = false;
	struct spe_stream *stream = table_add(&aux->streams, STR_OF(key), &added);

	if (added) {
		uint64_t midr;
		bool has_midr = parse_hex(buf_str(&aux->header->cpuid), &midr);

		spe_stream_init(stream, &aux->context, key[0], key[1]);
		stream->source_names = spe_source_names(has_midr ? midr : 0);
	}
	return stream;
}

static struct spe_stream *
stream_of(struct perf_aux *aux, const struct perf_record *record)
{
	uint32_t cpu = aux->is_per_thread ? NO_ID : record->trailer.cpu;

	return find_stream(aux, cpu, record->trailer.tid);
}

static void
take_switch(struct perf_aux *aux, const struct perf_record *record)
{
	struct tasks *tasks = &aux->system->tasks;
	struct spe_stream *stream = stream_of(aux, record);
	uint32_t own = record->trailer.tid;
	uint32_t other = NO_ID;
	bool leaves = record->misc & PERF_MISC_SWITCH_OUT;

	tasks_note_process(tasks, record->trailer.pid, own);
	if (record->type == PERF_SWITCH_CPU_WIDE) {
		other = perf_u32(record, 4);
		tasks_note_process(tasks, perf_u32(record, 0), other);
	}
	if (stream && stream->cpu != NO_ID)
		spe_timeline_switch(&stream->timeline, record->trailer.time, leaves ? own : NO_ID,
		    leaves ? other : own);
}

static void
take_trace_start(struct perf_aux *aux, const struct perf_record *record)
{
	struct spe_stream *stream = stream_of(aux, record);
	uint32_t tid = perf_u32(record, 4);

	tasks_note_process(&aux->system->tasks, perf_u32(record, 0), tid);
	if (stream)
		spe_timeline_restart(&stream->timeline, record->trailer.time, tid);
}

static void
take_aux(struct perf_aux *aux, const struct perf_record *record)
{
	struct diag *diag = aux->context.diag;
	struct spe_stream *stream = stream_of(aux, record);
	uint64_t start = perf_u64(record, 0);
	uint64_t flags = perf_u64(record, 16);
	struct spe_run run = {
	    start, start + perf_u64(record, 8), record->trailer.time, record->trailer.tid};
	bool truncated = flags & (AUX_TRUNCATED | AUX_PARTIAL);

	aux->is_in_round |= !(flags & AUX_OVERWRITE);
	tasks_note_process(&aux->system->tasks, record->trailer.pid, run.tid);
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
take_lost(struct perf_aux *aux, const struct perf_record *record)
{
	struct spe_stream *stream = stream_of(aux, record);
	struct spe_loss loss = {TEXT("kernel"), .records = perf_u64(record, 8)};

	diag_warn(aux->context.diag, "spe.overruns",
	    "the kernel dropped records, so names, maps or threads may be missing");
	diag_count(aux->context.diag, "spe.lost_events", loss.records);
	if (!stream)
		return;
	spe_timeline_lose_track(&stream->timeline);
	spe_stream_put_loss(stream, &loss, record->trailer.time);
}

/* After a header, each CPU has a marker, its number, a count of further words, and its MIDR. */
static void
take_cores(struct perf_aux *aux, const struct perf_record *record)
{
	size_t words = record->body.len / 8;

	for (size_t at = 1 + (size_t)MIN(perf_u64(record, 16), words); at + 4 <= words;
	     at += 3 + (size_t)MIN(perf_u64(record, 8 * at + 16), words)) {
		struct spe_stream *stream = find_stream(aux, perf_u32(record, 8 * at + 8), NO_ID);
		uint64_t midr = perf_u64(record, 8 * at + 24);

		if (stream && midr)
			stream->source_names = spe_source_names(midr);
	}
}

static void
take_info(struct perf_aux *aux, const struct perf_record *record)
{
	if (!perf_announces_spe(record)) {
		refuse(aux);
		return;
	}
	if (!aux->is_spe)
		spe_put_clock(aux->context.samples, aux->header->attrs.clock);
	aux->is_spe = true;
	if (record->body.len == 24)
		aux->is_per_thread = !perf_u64(record, 16);
	else if (record->body.len > 24)
		take_cores(aux, record);
}

static void
take_clock(struct perf_aux *aux, const struct perf_record *record)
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
	aux->context.clock = clock;
}

/* False for a record that means nothing here. */
static bool
take_record(struct perf_aux *aux, const struct perf_record *record)
{
	if (record->type == PERF_LOST) {
		take_lost(aux, record);
	} else if (record->type == PERF_SAMPLE && aux->is_spe) {
		diag_count(aux->context.diag, "spe.other_samples", 1);
	} else if (record->type == PERF_SAMPLE) {
		refuse(aux);
	} else if (record->type == PERF_AUX) {
		take_aux(aux, record);
	} else if (record->type == PERF_ITRACE_START) {
		take_trace_start(aux, record);
	} else if (record->type == PERF_SWITCH || record->type == PERF_SWITCH_CPU_WIDE) {
		take_switch(aux, record);
	} else if (record->type == PERF_FINISHED_ROUND) {
		aux->is_in_round = false;
		aux_buffers_end_round(&aux->waiting);
	} else if (record->type == PERF_AUXTRACE_INFO) {
		take_info(aux, record);
	} else if (record->type == PERF_TIME_CONV) {
		take_clock(aux, record);
	} else {
		return perf_system_take(aux->system, record);
	}
	return true;
}

static size_t
waiting_size(const struct perf_aux *aux)
{
	size_t size = aux_buffers_size(&aux->waiting);

	TABLE_EACH (const struct spe_stream, stream, &aux->streams)
		size += spe_timeline_size(&stream->timeline);
	return size;
}

static void
limit_waiting(struct perf_aux *aux)
{
	if (++aux->unchecked < MAX(RECORDS_BETWEEN_CHECKS, table_count(&aux->streams)))
		return;
	aux->unchecked = 0;
	if (waiting_size(aux) > WAITING_LIMIT)
		aux_buffers_flush(&aux->waiting);
	if (waiting_size(aux) <= WAITING_LIMIT)
		return;
	diag_warn(aux->context.diag, "spe.forgotten_switches",
	    "over %zu MiB of switches wait for their samples; some samples may lack a thread",
	    WAITING_LIMIT / MIB);
	TABLE_EACH (struct spe_stream, stream, &aux->streams)
		spe_stream_halve_timeline(stream);
}

void
perf_aux_take(struct perf_aux *aux, const struct perf_record *record)
{
	if (!take_record(aux, record))
		return;
	aux->latest = MAX(aux->latest, record->trailer.time);
	limit_waiting(aux);
}

bool
perf_aux_take_buffer(struct perf_aux *aux, struct str body, uint64_t available)
{
	uint32_t cpu = load_u32(body.ptr + 32);
	struct aux_buffer buffer = {find_stream(aux, cpu, load_u32(body.ptr + 28)),
	    load_u64(body.ptr + 8), load_u64(body.ptr), aux->latest};

	if (!aux->is_spe)
		refuse(aux);
	if (aux->context.diag->stopped)
		return false;
	aux->is_per_thread = cpu == NO_ID;
	aux->has_data = true;
	limit_waiting(aux);
	return aux_buffers_add(&aux->waiting, buffer, available);
}

void
perf_aux_finish(struct perf_aux *aux)
{
	struct diag *diag = aux->context.diag;
	/* A pipe has no length to go by, but perf ends every round that it starts. */
	bool is_whole = !aux->is_in_round;

	aux_buffers_flush(&aux->waiting);
	for (size_t i = 0; i < table_count(&aux->streams) && !diag->stopped; i++)
		is_whole &= spe_stream_finish(table_at(&aux->streams, i));
	if (diag->status == STATUS_OK && aux->waiting.is_live && !is_whole) {
		input_mark(aux->waiting.in);
		diag_damage(diag, "spe.cut_input", "the stream ends before perf had finished");
	}
	if (diag->status == STATUS_OK && !aux->has_data && !aux->has_others)
		refuse(aux);
}

void
perf_aux_close(struct perf_aux *aux)
{
	TABLE_EACH (struct spe_stream, stream, &aux->streams)
		spe_stream_free(stream);
	table_free(&aux->streams);
	aux_buffers_free(&aux->waiting);
	spe_context_close(&aux->context);
}
