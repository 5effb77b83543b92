/* The AUX trace of perf.data, if it is SPE's: its buffers and what other records say of them. */
#ifndef FORMAT_PERF_AUXTRACE_H
#define FORMAT_PERF_AUXTRACE_H

#include "format/perf/aux_buffers.h"
#include "format/perf/file.h"
#include "format/perf/system.h"

struct perf_aux {
	struct spe_context context;
	struct perf_system *system;
	const struct perf_header *header;
	struct aux_buffers waiting;
	struct table streams;
	uint64_t latest; /* time */
	size_t unchecked; /* records since the size of what waits was checked */
	bool is_spe, is_per_thread, has_data, is_in_round;
	bool has_others; /* samples were read elsewhere, so having no SPE data is no failure */
};

/* Whether a record says that the trace in the recording is SPE's. It comes before any sample. */
static inline bool
perf_announces_spe(const struct perf_record *record)
{
	return record->type == PERF_AUXTRACE_INFO && perf_u32(record, 0) == 4;
}

/* False with the run failed, and nothing to close. */
MUST_USE bool perf_aux_open(struct perf_aux *aux, const struct perf_file *file,
    struct perf_system *system, const char *symbol_folder);
void perf_aux_close(struct perf_aux *aux);

/* As `take` and `take_buffer` in struct perf_file. */
void perf_aux_take(struct perf_aux *aux, const struct perf_record *record);
MUST_USE bool perf_aux_take_buffer(struct perf_aux *aux, struct str body, uint64_t available);

/* Decodes what still waits. */
void perf_aux_finish(struct perf_aux *aux);

#endif
