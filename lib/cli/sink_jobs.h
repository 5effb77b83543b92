/*
 * A sink that runs another in a series of jobs, so that decoding and the rest each have a core.
 *
 * The two share the input's diag. The decoder waits for the sink to catch up before it reports
 * anything, so messages, positions and counts are exactly those of one thread.
 */
#ifndef CLI_SINK_JOBS_H
#define CLI_SINK_JOBS_H

#include "ev/ev.h"

/*
 * The sink to give a decoder that reads a file. It is `next` itself if there is only one thread, or
 * if the decoder keeps the others busy. A pipe gets no jobs: whoever fills it has the other core,
 * and what comes through it must show at once.
 *
 * Jobs start only once there is enough to do. The result's end waits for them, and then ends
 * `next` on the caller's thread. The input must last until then.
 */
MUST_USE struct ev_sink *sink_jobs_open(
    struct ev_sink *next, const struct input *in, ev_decoder *decode);

#endif
