#include "format/spe/perf_data.h"

#include "format/perf/recording.h"
#include "format/spe/recording.h"

struct reader {
	struct perf_file file;
	struct spe_recording spe;
	struct perf_recording *others; /* or NULL */
};

static void
take(struct perf_file *file, const struct perf_record *record)
{
	struct reader *reader = (struct reader *)file;
	bool is_ordinary = record->type == PERF_SAMPLE || record->type == PERF_USER_CHAIN;
	bool for_spe = !reader->others || reader->spe.is_spe || record->type == PERF_TIME_CONV;

	if (!for_spe && record->type == PERF_AUXTRACE_INFO) {
		for_spe = file->has_trace = spe_is_announced(record);
		if (for_spe)
			perf_recording_share(reader->others);
	}
	if (for_spe && !(reader->others && is_ordinary))
		spe_recording_take(&reader->spe, record);
	if (reader->others && (!for_spe || is_ordinary || record->type == PERF_FINISHED_ROUND))
		perf_recording_take(reader->others, record);
}

static bool
take_buffer(struct perf_file *file, struct str body, uint64_t available)
{
	struct reader *reader = (struct reader *)file;
	uint64_t size = load_u64(body.ptr);

	if (!reader->others || reader->spe.is_spe)
		return spe_recording_take_buffer(&reader->spe, body, available);
	diag_warn(file->in->diag, "perf.other_traces",
	    "skipped a buffer of a hardware trace, such as Intel PT; `perf inject --itrace` turns "
	    "it into samples");
	return size <= available && input_skip(file->in, size);
}

void
spe_read_perf_data(
    struct input *in, struct spe_context *context, const struct reader_options *others)
{
	struct spe_samples *samples = context->samples;
	struct reader reader = {perf_file_new(in)};

	samples->header = &reader.file.header;
	reader.file.take = take;
	reader.file.take_buffer = take_buffer;
	reader.file.has_trace = !others;
	reader.spe = spe_recording_new(context, &reader.file);
	if (others)
		reader.others =
		    perf_recording_open(&reader.file, samples->tasks, others, samples->sink);
	if (!in->diag->stopped)
		perf_file_read(&reader.file);
	if (reader.others)
		reader.spe.has_others = perf_recording_close(reader.others);
	if (!others || reader.spe.is_spe)
		spe_recording_finish(&reader.spe);
	spe_recording_free(&reader.spe);
	perf_file_free(&reader.file);
}
