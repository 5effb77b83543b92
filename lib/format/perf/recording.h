/* What perf's records mean for its ordinary samples: all but those of a hardware trace. */
#ifndef FORMAT_PERF_RECORDING_H
#define FORMAT_PERF_RECORDING_H

#include "format/perf/file.h"
#include "format/perf/perf.h"
#include "format/perf/system.h"

struct perf_recording;

/* NULL with the run failed. */
MUST_USE struct perf_recording *perf_recording_open(const struct perf_file *file,
    struct perf_system *system, const struct reader_options *options, struct ev_sink *sink);

/* Takes any record. Its events come in time order, at the end of a later round. */
void perf_recording_take(struct perf_recording *recording, const struct perf_record *record);

/*
 * From now on the recording is given only samples and the ends of rounds. Another reader keeps the
 * system, and reports on the clock, on losses and on how the input ends.
 */
void perf_recording_share(struct perf_recording *recording);

/* Gives out what still waits, and frees the recording. Returns whether it had any sample. */
bool perf_recording_close(struct perf_recording *recording);

#endif
