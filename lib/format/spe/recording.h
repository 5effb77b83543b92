/* What perf's records mean for the SPE samples. */
#ifndef FORMAT_SPE_RECORDING_H
#define FORMAT_SPE_RECORDING_H

#include "format/perf/file.h"
#include "format/spe/backlog.h"

struct spe_recording {
	struct spe_context *context;
	const struct perf_header *header;
	struct spe_backlog backlog;
	struct table streams;
	uint64_t latest; /* time */
	size_t unchecked; /* records since the size of what waits was checked */
	bool is_spe, is_per_thread, has_data, is_in_round;
	bool has_others; /* samples were read elsewhere, so having no SPE data is no failure */
};

/* Whether a record says that the trace in the recording is SPE's. It comes before any sample. */
static inline bool
spe_is_announced(const struct perf_record *record)
{
	return record->type == PERF_AUXTRACE_INFO && perf_u32(record, 0) == 4;
}

struct spe_recording spe_recording_new(struct spe_context *context, const struct perf_file *file);
void spe_recording_free(struct spe_recording *recording);

/* As `take` and `take_buffer` in struct perf_file. */
void spe_recording_take(struct spe_recording *recording, const struct perf_record *record);
MUST_USE bool spe_recording_take_buffer(
    struct spe_recording *recording, struct str body, uint64_t available);

/* Decodes what still waits. */
void spe_recording_finish(struct spe_recording *recording);

#endif
