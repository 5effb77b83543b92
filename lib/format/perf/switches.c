#include "format/perf/switches.h"

/* perf says only whether a thread that leaves its CPU could have gone on. */
static const struct task_state states[] = {
    [PERF_IS_BORN] = {TEXT_INIT("Runnable"), TEXT_INIT("R")},
    [PERF_IS_PREEMPTED] = {TEXT_INIT("Preempted"), TEXT_INIT("R+")},
    [PERF_SLEEPS] = {TEXT_INIT("Sleeping"), TEXT_INIT("S")},
    [PERF_EXITS] = {TEXT_INIT("Dead"), TEXT_INIT("X"), .is_final = true},
};

/* A thread has a task for each of its names. */
struct thread {
	struct task *task; /* that has its state */
	uint16_t cpu;
};

static int64_t
nanoseconds_of(ev_time time)
{
	return (int64_t)MIN(time / EV_NS, INT64_MAX);
}

static uint16_t
cpu_of(const struct perf_origin *origin)
{
	return (uint16_t)MIN(origin->cpu, NO_CPU);
}

/* Cuts the state of a thread that has a new task, and goes on with it there. */
static NOINLINE void
move_state(
    struct scheduling *scheduling, const struct thread *thread, struct scheduling_change change)
{
	const struct task_state *state = scheduling_state_of(scheduling, thread->task);

	change.cpu = thread->cpu;
	if (state == &task_running)
		scheduling_lose_cpu(scheduling, change.cpu, change.time);
	scheduling_lose_thread(scheduling, thread->task, change.time);
	if (state == &task_running)
		scheduling_switch_in(scheduling, &change);
	else if (state && !state->is_final)
		scheduling_set_state(scheduling, &change, state);
}

static void
follow_thread(struct perf_switches *switches, const struct scheduling_change *change,
    enum perf_change_kind kind)
{
	struct thread *thread =
	    BUF_SLOT(&switches->threads, struct thread, change->task->first->index);

	if (!thread)
		return;
	if (thread->task && kind == PERF_IS_BORN)
		scheduling_lose_thread(&switches->scheduling, thread->task, INT64_MIN);
	else if (thread->task && thread->task != change->task)
		move_state(&switches->scheduling, thread, *change);
	thread->task = change->task;
	if (kind != PERF_IS_RENAMED)
		thread->cpu = kind == PERF_IS_BORN ? NO_CPU : change->cpu;
}

void
perf_switches_take(
    struct perf_switches *switches, const struct perf_origin *origin, enum perf_change_kind kind)
{
	bool is_switch = kind == PERF_RUNS || kind == PERF_IS_PREEMPTED || kind == PERF_SLEEPS;

	if (!switches->has_begun) {
		if (!is_switch)
			return;
		task_output_init(&switches->out, switches->tasks, false, switches->diag);
		switches->out.names_only_states = true;
		switches->scheduling = scheduling_new(&switches->out, switches->diag);
		switches->threads = buf_new(switches->diag);
		switches->has_begun = true;
	}

	struct scheduling *scheduling = &switches->scheduling;
	struct scheduling_change change = {nanoseconds_of(origin->time),
	    origin->task && origin->task->tid ? origin->task : NULL, cpu_of(origin), NO_PRIORITY,
	    NO_WAKER};
	/* The idle task, or a thread that has already given up its id. */
	if (!change.task) {
		if (is_switch)
			scheduling_lose_cpu(scheduling, change.cpu, change.time);
		return;
	}
	follow_thread(switches, &change, kind);
	if (kind == PERF_IS_RENAMED)
		return;
	if (kind == PERF_IS_BORN) {
		/* The record's CPU is the parent's. */
		change.cpu = NO_CPU;
		scheduling_set_state(scheduling, &change, &states[kind]);
	} else if (scheduling_state_of(scheduling, change.task) == &states[PERF_EXITS]) {
		/* A thread runs on a little after its exit, but its last switch is not recorded. */
		return;
	} else if (kind == PERF_RUNS) {
		scheduling_switch_in(scheduling, &change);
	} else {
		scheduling_switch_out(scheduling, &change, &states[kind]);
	}
}

void
perf_switches_lose(struct perf_switches *switches, const struct perf_origin *origin)
{
	if (switches->has_begun)
		scheduling_lose_cpu(&switches->scheduling, cpu_of(origin), INT64_MIN);
}

void
perf_switches_finish(struct perf_switches *switches, ev_time end)
{
	if (!switches->has_begun)
		return;
	switches->scheduling.latest = MAX(switches->scheduling.latest, nanoseconds_of(end));
	scheduling_finish(&switches->scheduling);
	task_output_free(&switches->out);
	buf_free(&switches->threads);
}
