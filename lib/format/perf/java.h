/* Stacks of Java on Android, as simpleperf shows them. */
#ifndef FORMAT_PERF_JAVA_H
#define FORMAT_PERF_JAVA_H

#include "format/perf/frames.h"

/*
 * Takes out of an array of perf_address the frames by which Android's runtime gets from one method
 * to the next, and counts them. `scratch` is for its own use.
 */
void perf_hide_java_runtime(
    struct perf_frames *frames, struct buf *addresses, uint64_t time, struct buf *scratch);

#endif
