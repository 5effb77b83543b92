/* A run of perf.data's records, some of which may be compressed. */
#ifndef FORMAT_PERF_STREAM_H
#define FORMAT_PERF_STREAM_H

#include "format/perf/file.h"

/*
 * Gives a file the records of an input, up to an offset; or for UINT64_MAX, to its end. `type` is
 * that of all the records, or 0 if each has its own.
 */
void perf_stream_read(struct perf_file *file, struct input *in, uint64_t end, uint32_t type);

#endif
