/* The recorded processes: their threads and mappings, from the records that tell of them. */
#ifndef FORMAT_PERF_SYSTEM_H
#define FORMAT_PERF_SYSTEM_H

#include "format/perf/record.h"
#include "symbols/maps.h"
#include "timeline/tasks.h"

struct perf_system {
	struct tasks tasks;
	struct maps maps;
	struct buf name;
};

/* Names go to the sink when they are first needed. NULL with the run failed. */
MUST_USE struct perf_system *perf_system_open(struct ev_sink *sink, struct diag *diag);
void perf_system_close(struct perf_system *system);

/* Takes a name, a fork, a mapping or a build id, in any order. False for any other record. */
bool perf_system_take(struct perf_system *system, const struct perf_record *record);

#endif
