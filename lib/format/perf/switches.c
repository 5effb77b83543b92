#include "format/perf/switches.h"

#include <stdlib.h>

#include "model/scheduler.h"

/* perf says only whether a thread that leaves its CPU could have gone on. */
static const struct sched_state states[] = {
    [PERF_IS_BORN] = {TEXT_INIT("Runnable"), TEXT_INIT("R")},
    [PERF_IS_PREEMPTED] = {TEXT_INIT("Preempted"), TEXT_INIT("R+")},
    [PERF_SLEEPS] = {TEXT_INIT("Sleeping"), TEXT_INIT("S")},
    [PERF_EXITS] = {TEXT_INIT("Dead"), TEXT_INIT("X"), .is_final = true},
};

struct perf_scheduling {
	struct task_output out;
	struct scheduler scheduler;
};

static int64_t
nanoseconds_of(ev_time time)
{
	return (int64_t)MIN(time / EV_NS, INT64_MAX);
}

static uint16_t
cpu_of(const struct perf_origin *origin)
{
	return (uint16_t)MIN(origin->cpu, SCHED_NO_CPU);
}

static struct perf_scheduling *
open_scheduling(struct ev_sink *sink, struct diag *diag)
{
	struct perf_scheduling *scheduling = allocate(diag, sizeof *scheduling);

	if (!scheduling)
		return NULL;
	task_output_init(&scheduling->out, sink, false, 0, diag);
	scheduling->out.names_only_states = true;
	scheduling->scheduler = scheduler_new(&scheduling->out, diag);
	return scheduling;
}

/* NULL for the idle task, and for a thread that has already given up its id. */
static struct task *
task_of(struct tasks *tasks, const struct perf_origin *origin)
{
	struct task *task =
	    origin->tid && origin->tid != PERF_NONE ? tasks_find(tasks, origin->tid) : NULL;

	if (!task)
		return NULL;
	task_rename(task, origin->name);

	struct task *process = origin->pid != PERF_NONE ? tasks_find(tasks, origin->pid) : NULL;
	if (process)
		task_place(task, process);
	return task;
}

void
perf_switches_take(
    struct perf_switches *switches, const struct perf_origin *origin, enum perf_change_kind kind)
{
	if (!switches->scheduling && kind != PERF_IS_BORN && kind != PERF_EXITS)
		switches->scheduling = open_scheduling(switches->sink, switches->diag);
	if (!switches->scheduling)
		return;

	struct scheduler *scheduler = &switches->scheduling->scheduler;
	struct sched_change change = {nanoseconds_of(origin->time),
	    task_of(&scheduler->out->tasks, origin), cpu_of(origin), SCHED_NO_PRIORITY,
	    SCHED_NO_WAKER};
	if (!change.task) {
		if (kind != PERF_IS_BORN && kind != PERF_EXITS)
			scheduler_lose_cpu(scheduler, change.cpu, change.time);
		return;
	}
	if (kind == PERF_IS_BORN) {
		/* The record's CPU is the parent's. */
		change.cpu = SCHED_NO_CPU;
		scheduler_lose_thread(scheduler, change.task, INT64_MIN);
		scheduler_set_state(scheduler, &change, &states[kind]);
	} else if (scheduler_state_of(scheduler, change.task) == &states[PERF_EXITS]) {
		/*
		 * A thread runs on a little after its exit is recorded, but its last switch is not.
		 */
		return;
	} else if (kind == PERF_RUNS) {
		scheduler_switch_in(scheduler, &change);
	} else {
		scheduler_switch_out(scheduler, &change, &states[kind]);
	}
}

void
perf_switches_lose(struct perf_switches *switches, const struct perf_origin *origin)
{
	if (switches->scheduling)
		scheduler_lose_cpu(&switches->scheduling->scheduler, cpu_of(origin), INT64_MIN);
}

void
perf_switches_finish(struct perf_switches *switches, ev_time end)
{
	struct perf_scheduling *scheduling = switches->scheduling;

	if (!scheduling)
		return;
	scheduling->scheduler.latest = MAX(scheduling->scheduler.latest, nanoseconds_of(end));
	scheduler_finish(&scheduling->scheduler);
	task_output_free(&scheduling->out);
	free(scheduling);
}
