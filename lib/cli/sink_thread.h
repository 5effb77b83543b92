/*
 * A sink that runs another on a second thread, so that decoding and the rest each have a core.
 *
 * The two share the input's diag. The decoder waits for the sink to catch up before it reports
 * anything, so messages, positions and counts are exactly those of one thread.
 */
#ifndef CLI_SINK_THREAD_H
#define CLI_SINK_THREAD_H

#include "ev/ev.h"

/*
 * The thread starts only once there is enough to do. The result's end waits for it, and then ends
 * `next` on the caller's thread. The input must last until then.
 */
MUST_USE struct ev_sink *sink_thread_open(struct ev_sink *next, const struct input *in);

#endif
