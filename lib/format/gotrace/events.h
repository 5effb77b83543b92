/* What each event does to the runtime. */
#ifndef FORMAT_GOTRACE_EVENTS_H
#define FORMAT_GOTRACE_EVENTS_H

#include "format/gotrace/runtime.h"

/* False if an event of another thread must come first, whatever their times say. */
bool go_event_is_due(struct go_runtime *runtime, const struct go_event *event);

/* If it is not due, the events before it are taken to be missing. */
void go_event_play(
    struct go_runtime *runtime, struct go_thread *thread, const struct go_event *event);

#endif
