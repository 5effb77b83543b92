/* perf's context switches, in time order, as the slices of ev/scheduling.h. */
#ifndef FORMAT_PERF_SWITCHES_H
#define FORMAT_PERF_SWITCHES_H

#include "format/perf/events.h"
#include "kernel/scheduling.h"

enum perf_change_kind {
	PERF_IS_BORN,
	PERF_RUNS,
	PERF_IS_PREEMPTED,
	PERF_SLEEPS,
	PERF_IS_RENAMED,
	PERF_EXITS
};

/* All but the first two members start as zero. */
struct perf_switches {
	struct tasks *tasks;
	struct diag *diag;
	bool has_begun; /* with the first switch */
	struct task_output out;
	struct scheduling scheduling;
	struct buf threads; /* by the index of their first tasks */
};

/* Births, new names and exits matter only once there has been a switch. */
void perf_switches_take(
    struct perf_switches *switches, const struct perf_origin *origin, enum perf_change_kind kind);

/* Switches may be missing before this time. */
void perf_switches_lose(struct perf_switches *switches, const struct perf_origin *origin);

/* Gives out what is still open, up to the time of the last record, and frees the rest. */
void perf_switches_finish(struct perf_switches *switches, ev_time end);

#endif
