/* The events that change no goroutine's state: annotations, collections, counters and samples. */
#ifndef FORMAT_GOTRACE_WORK_H
#define FORMAT_GOTRACE_WORK_H

#include "format/gotrace/runtime.h"

/* False if the event needs a goroutine or a proc, and has none. */
MUST_USE bool go_work_play(
    struct go_runtime *runtime, const struct go_thread *thread, const struct go_event *event);

#endif
