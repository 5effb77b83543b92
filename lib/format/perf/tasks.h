/* The recorded processes: their threads and mappings, from the records that tell of them. */
#ifndef FORMAT_PERF_TASKS_H
#define FORMAT_PERF_TASKS_H

#include "format/perf/maps.h"
#include "format/perf/threads.h"

struct perf_tasks {
	struct perf_threads threads;
	struct perf_maps maps;
};

/* Names go to the sink when they are first needed. NULL with the run failed. */
MUST_USE struct perf_tasks *perf_tasks_open(struct ev_sink *sink, struct diag *diag);
void perf_tasks_close(struct perf_tasks *tasks);

/* Takes a name, a fork, a mapping or a build id, in any order. False for any other record. */
bool perf_tasks_take(struct perf_tasks *tasks, const struct perf_record *record);

#endif
