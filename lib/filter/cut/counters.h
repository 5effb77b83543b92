/* The latest value of each counter series, to carry across the start of a window. */
#ifndef FILTER_CUT_COUNTERS_H
#define FILTER_CUT_COUNTERS_H

#include "base/table.h"
#include "filter/cut/receiver.h"

struct counters {
	struct table series; /* of a stack with one event */
	struct buf key, attrs, fields;
};

struct counters counters_new(struct diag *diag);
void counters_free(struct counters *counters);

/* Takes C events in any order. */
void counters_note(struct counters *counters, const struct ev *ev);

/* Gives out each series' value as of `time`. */
void counters_replay(const struct counters *counters, ev_time time, struct receiver *receiver);

#endif
