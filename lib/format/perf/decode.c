/* perf.data, whose SPE trace and ordinary samples share its threads and mappings. */
#include "format/perf/auxtrace.h"
#include "format/perf/recording.h"

struct reader {
	struct perf_file file;
	struct perf_aux aux;
	struct perf_recording *others; /* or NULL */
};

static void
take(struct perf_file *file, const struct perf_record *record)
{
	struct reader *reader = (struct reader *)file;
	bool is_ordinary = record->type == PERF_SAMPLE || record->type == PERF_USER_CHAIN;
	bool for_spe = !reader->others || reader->aux.is_spe || record->type == PERF_TIME_CONV;

	if (!for_spe && record->type == PERF_AUXTRACE_INFO) {
		for_spe = file->has_trace = perf_announces_spe(record);
		if (for_spe)
			perf_recording_share(reader->others);
	}
	if (for_spe && !(reader->others && is_ordinary))
		perf_aux_take(&reader->aux, record);
	if (reader->others && (!for_spe || is_ordinary || record->type == PERF_FINISHED_ROUND))
		perf_recording_take(reader->others, record);
}

static bool
take_buffer(struct perf_file *file, struct str body, uint64_t available)
{
	struct reader *reader = (struct reader *)file;
	uint64_t size = load_u64(body.ptr);

	if (!reader->others || reader->aux.is_spe)
		return perf_aux_take_buffer(&reader->aux, body, available);
	diag_warn(file->in->diag, "perf.other_traces",
	    "skipped a buffer of a hardware trace, such as Intel PT; `perf inject --itrace` turns "
	    "it into samples");
	return size <= available && input_skip(file->in, size);
}

/* Unless it reads the ordinary samples, it counts them and insists on SPE. */
static void
decode(
    struct input *in, const struct reader_options *options, bool reads_others, struct ev_sink *sink)
{
	struct perf_system *system = perf_system_open(sink, in->diag);
	struct reader reader = {perf_file_new(in)};

	reader.file.take = take;
	reader.file.take_buffer = take_buffer;
	reader.file.has_trace = !reads_others;
	if (system && perf_aux_open(&reader.aux, &reader.file, system, options->symbol_folder)) {
		if (reads_others)
			reader.others = perf_recording_open(&reader.file, system, options, sink);
		if (!in->diag->stopped)
			perf_file_read(&reader.file);
		if (reader.others)
			reader.aux.has_others = perf_recording_close(reader.others);
		if (!reads_others || reader.aux.is_spe)
			perf_aux_finish(&reader.aux);
		perf_aux_close(&reader.aux);
	}
	perf_header_free(&reader.file.header);
	perf_system_close(system);
}

void
perf_data_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	decode(in, EV_OPTIONS(struct reader_options, options), true, sink);
}

void
perf_spe_decode(struct input *in, const void *options, struct ev_sink *sink)
{
	decode(in, EV_OPTIONS(struct reader_options, options), false, sink);
}
