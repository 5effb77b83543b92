/*
 * The events of bundles repeat their shapes: their tags, their lengths, and where each varint ends.
 * One that has the shape of a sound event is sound, and has its fields in the same places. That is
 * told with no branch that could be mispredicted.
 */
#ifndef FORMAT_PFTRACE_FTRACE_SHAPES_H
#define FORMAT_PFTRACE_FTRACE_SHAPES_H

#include "format/pftrace/ftrace/fields.h"

struct shapes;

/* For free(). NULL with the run failed. */
MUST_USE struct shapes *pf_shapes_open(struct diag *diag);

#define EVENTS_AT_ONCE 64

/*
 * Consumes events from the rest of a bundle, which must have slack, up to any other field. Each is
 * as pf_split_event() makes it. Returns how many.
 */
size_t pf_take_events(
    struct shapes *shapes, struct str *bundle, struct event_fields events[EVENTS_AT_ONCE]);

#endif
