#include "format/pftrace/write/switches.h"

#define DEFAULT_PRIORITY 120

/* ProcessTree. */
enum { TREE_THREAD = 2 };
enum { TREE_TID = 1, TREE_PID = 3 };

/* As Perfetto will have it after the events so far. */
struct thread {
	int32_t tid, pid, priority;
	int32_t state; /* once its last run is over; -1 before the first event */
	uint32_t generation, cpu;
	uint64_t run_start, run_end;
	bool has_run;
	struct buf name;
};

/* The switch that ends a run is written only once it is known what follows. */
struct cpu {
	struct pf_bundle bundle;
	struct thread *thread; /* NULL if idle */
	uint64_t run_end;
	int32_t end_state;
	bool is_unfinished;
};

struct entry {
	struct pf_scheduling_slice slice;
	struct thread *thread;
	uint64_t end;
};

static const struct pf_task idle_task = {0, DEFAULT_PRIORITY, {"swapper", sizeof "swapper" - 1}};

struct pf_switches
pf_switches_new(struct pf_writer *writer)
{
	struct buf empty = buf_new(writer->out->diag);

	return (struct pf_switches){writer, table_new(sizeof(struct thread), empty.diag), empty,
	    empty, .first_start = UINT64_MAX};
}

static size_t
cpu_count(const struct pf_switches *switches)
{
	return BUF_COUNT(&switches->cpus, struct cpu);
}

static struct cpu *
cpu_at(const struct pf_switches *switches, size_t number)
{
	return &BUF_ITEMS(&switches->cpus, struct cpu)[number];
}

/* That may move the others. False without memory. */
static bool
add_cpus_through(struct pf_switches *switches, uint32_t number)
{
	for (struct cpu *cpu; cpu_count(switches) <= number;) {
		if (!(cpu = BUF_NEW(&switches->cpus, struct cpu)))
			return false;
		*cpu = (struct cpu){
		    pf_bundle_new(switches->writer, (uint32_t)cpu_count(switches) - 1)};
	}
	return true;
}

static struct pf_task
task_of(const struct thread *thread)
{
	return thread ? (struct pf_task){thread->tid, thread->priority, buf_str(&thread->name)}
		      : idle_task;
}

static void
switch_to(struct cpu *cpu, struct thread *next, uint64_t time)
{
	struct pf_task from = task_of(cpu->thread);
	struct pf_task to = task_of(next);

	pf_bundle_switch(
	    &cpu->bundle, time, &from, cpu->thread ? (uint32_t)cpu->end_state : TASK_RUNNABLE, &to);
	cpu->thread = next;
}

/* A CPU's bundle, after the switch that ends any run which is over before `time`. */
static struct pf_bundle *
bundle_at(struct cpu *cpu, uint64_t time)
{
	if (cpu->thread && cpu->run_end < time && !cpu->is_unfinished)
		switch_to(cpu, NULL, cpu->run_end);
	return &cpu->bundle;
}

static bool
is_on_cpu(const struct pf_switches *switches, const struct thread *thread)
{
	return thread->has_run && cpu_at(switches, thread->cpu)->thread == thread;
}

/* Only one CPU's events keep their order, so what follows a thread's run at once goes there. */
static struct pf_bundle *
bundle_after_run(struct pf_switches *switches, struct thread *thread, uint64_t time)
{
	struct cpu *cpu = cpu_at(switches, thread->cpu);

	if (cpu->thread == thread && cpu->run_end <= time)
		switch_to(cpu, NULL, cpu->run_end);
	return bundle_at(cpu, time);
}

static void
set_end_state(struct pf_switches *switches, struct thread *thread, int32_t state)
{
	thread->state = state;
	if (is_on_cpu(switches, thread))
		cpu_at(switches, thread->cpu)->end_state = state;
}

/* `needs_switch` is false if the CPU's first switch can be from this thread. */
static void
start_run(struct pf_switches *switches, struct cpu *cpu, struct thread *thread, uint64_t end,
    bool needs_switch)
{
	if (cpu->thread && cpu->run_end < switches->now)
		switch_to(cpu, NULL, cpu->run_end);
	if (cpu->thread && cpu->run_end > switches->now)
		diag_warn(switches->batch.diag, "pftrace.overlapping_runs",
		    "two threads run on CPU %u at once; Perfetto will show the first as cut short",
		    cpu->bundle.cpu);
	if (needs_switch)
		switch_to(cpu, thread, switches->now);
	cpu->thread = thread;
	cpu->run_end = thread->run_end = end;
	cpu->is_unfinished = false;
	thread->cpu = cpu->bundle.cpu;
	thread->run_start = switches->now;
	thread->has_run = true;
	set_end_state(switches, thread, TASK_SLEEPING);
}

/* A run is told twice, by its CPU and by its thread. */
static void
write_run(struct pf_switches *switches, const struct entry *entry)
{
	struct cpu *cpu = cpu_at(switches, (size_t)entry->slice.cpu);
	struct thread *thread = entry->thread;

	if (cpu->thread != thread || thread->run_start != switches->now ||
	    cpu->run_end != entry->end)
		start_run(switches, cpu, thread, entry->end, true);
	if (entry->slice.state >= 0)
		set_end_state(switches, thread, entry->slice.state);
	cpu->is_unfinished |= entry->slice.is_unfinished;

	/* One from before a window would widen it. */
	uint64_t latency = (uint64_t)entry->slice.latency;
	if (entry->slice.waker >= 0 && latency <= switches->now - switches->first_start)
		pf_bundle_wakeup(
		    &cpu->bundle, switches->now - latency, entry->slice.waker, thread->tid);
}

static bool
is_free(const struct cpu *cpu, uint64_t time)
{
	return !cpu->thread || cpu->run_end <= time;
}

/* The one that is wanted if it is free, else any that is, else NULL. */
static struct cpu *
find_free_cpu(const struct pf_switches *switches, int32_t wanted)
{
	if (wanted >= 0 && is_free(cpu_at(switches, (size_t)wanted), switches->now))
		return cpu_at(switches, (size_t)wanted);
	for (size_t i = 0; i < cpu_count(switches); i++) {
		if (is_free(cpu_at(switches, i), switches->now))
			return cpu_at(switches, i);
	}
	return NULL;
}

/* A state that no waking began. Nearly always the thread's run ends just then. */
static void
write_state(struct pf_switches *switches, const struct entry *entry)
{
	struct thread *thread = entry->thread;

	if (!is_on_cpu(switches, thread) || thread->run_end < switches->now) {
		if (thread->state == entry->slice.state)
			return;

		struct cpu *cpu = find_free_cpu(switches, entry->slice.cpu);
		if (!cpu) {
			diag_warn(switches->batch.diag, "pftrace.states_left_out",
			    "a thread's state changes with no switch, and no CPU is free for one; "
			    "Perfetto will not show it");
			return;
		}
		start_run(
		    switches, cpu, thread, switches->now, cpu->thread || cpu->bundle.has_switched);
	}
	set_end_state(switches, thread, entry->slice.state);
}

static void
write_waking(struct pf_switches *switches, const struct entry *entry)
{
	struct thread *thread = entry->thread;
	const struct thread *waker = table_find(&switches->threads, STR_OF(entry->slice.waker));
	uint32_t target = entry->slice.cpu >= 0 ? (uint32_t)entry->slice.cpu : thread->cpu;
	struct pf_task woken = task_of(thread);
	struct pf_bundle *bundle = bundle_after_run(switches, thread, switches->now);

	if (entry->end == switches->now || thread->run_end < switches->now)
		bundle = bundle_at(
		    cpu_at(switches, waker && entry->end > switches->now ? waker->cpu : target),
		    switches->now);
	pf_bundle_waking(bundle, switches->now, entry->slice.waker, &woken, target);
	thread->state = TASK_RUNNABLE;
}

static void
write_blocked_reason(struct pf_switches *switches, const struct entry *entry)
{
	if (entry->slice.has_blocked_reason)
		pf_bundle_blocked_reason(bundle_after_run(switches, entry->thread, switches->now),
		    switches->now, entry->thread->tid, entry->slice.blocked_symbol,
		    entry->slice.waits_for_io);
}

static void
write_pid(struct pf_switches *switches, struct thread *thread, int32_t pid)
{
	thread->pid = pid;
	switches->writer->message.len = 0;
	pb_add_number(&switches->writer->message, TREE_TID, (uint64_t)thread->tid);
	pb_add_number(&switches->writer->message, TREE_PID, (uint64_t)pid);
	pf_write_inside(switches->writer, switches->now, PACKET_PROCESS_TREE, TREE_THREAD);
}

/* The order in which the slices that start at one time are written. */
enum step { STEP_EMPTY, STEP_STATE, STEP_RUN, STEP_AFTER_RUNS };

static void
write_step(struct pf_switches *switches, const struct entry *entry, enum step step)
{
	const struct pf_scheduling_slice *slice = &entry->slice;
	bool is_empty = entry->end == switches->now && !slice->is_unfinished;

	if (is_empty != (step == STEP_EMPTY))
		return;
	if (slice->is_running) {
		if (is_empty || step == STEP_RUN)
			write_run(switches, entry);
	} else if (slice->waker >= 0) {
		if (is_empty || step == STEP_AFTER_RUNS)
			write_waking(switches, entry);
	} else if (step == STEP_AFTER_RUNS) {
		write_blocked_reason(switches, entry);
	} else if (step != STEP_RUN) {
		write_state(switches, entry);
	}
}

static void
advance(struct pf_switches *switches, uint64_t time)
{
	const struct entry *entries = BUF_ITEMS(&switches->batch, struct entry);
	size_t count = BUF_COUNT(&switches->batch, struct entry);

	if (time == switches->now)
		return;
	for (size_t i = 0; i < count; i++) {
		if (entries[i].slice.pid > 0 && entries[i].slice.pid != entries[i].thread->pid)
			write_pid(switches, entries[i].thread, entries[i].slice.pid);
	}
	for (enum step step = STEP_EMPTY; step <= STEP_AFTER_RUNS; step++) {
		for (size_t i = 0; i < count; i++)
			write_step(switches, &entries[i], step);
	}
	switches->batch.len = 0;
	switches->now = time;
}

/* Tells Perfetto that the thread with this tid is gone, just before the next one starts. */
static void
free_tid(struct pf_switches *switches, struct thread *thread)
{
	uint64_t time = switches->now - (switches->now > 0);
	struct pf_task task = task_of(thread);

	pf_bundle_free_task(bundle_after_run(switches, thread, time), time, &task);
	thread->pid = 0;
	thread->state = -1;
}

void
pf_switches_add(struct pf_switches *switches, const struct pf_scheduling_slice *slice,
    struct str name, uint64_t start, uint64_t end)
{
	bool added;
	struct thread *thread = table_add(&switches->threads, STR_OF(slice->thread.number), &added);

	if (!thread || !add_cpus_through(switches, (uint32_t)MAX(slice->cpu, 0)))
		return;
	advance(switches, start);
	if (added)
		*thread = (struct thread){slice->thread.number, 0, DEFAULT_PRIORITY, -1,
		    .name = buf_new(switches->batch.diag)};
	if (thread->generation && slice->thread.generation > thread->generation)
		free_tid(switches, thread);
	thread->generation = MAX(thread->generation, slice->thread.generation);
	if (slice->priority >= 0)
		thread->priority = slice->priority;
	if (name.len) {
		thread->name.len = 0;
		buf_add(&thread->name, name);
	}
	switches->first_start = MIN(switches->first_start, start);
	switches->latest_end = MAX(switches->latest_end, end);
	BUF_PUSH(&switches->batch, ((struct entry){*slice, thread, end}));
}

void
pf_switches_add_counter(struct pf_switches *switches, uint64_t time, uint32_t cpu,
    enum pf_cpu_counter counter, uint32_t value)
{
	advance(switches, time);
	if (add_cpus_through(switches, cpu))
		pf_bundle_counter(bundle_at(cpu_at(switches, cpu), time), time, counter, value);
}

/* What is unfinished lasts as long as the trace. Waking the idle task makes that long enough. */
void
pf_switches_finish(struct pf_switches *switches)
{
	uint64_t last_event = 0;

	advance(switches, UINT64_MAX);
	for (size_t i = 0; i < cpu_count(switches); i++)
		last_event = MAX(last_event, bundle_at(cpu_at(switches, i), UINT64_MAX)->last_time);
	if (switches->latest_end > last_event)
		pf_bundle_waking(
		    &cpu_at(switches, 0)->bundle, switches->latest_end, 0, &idle_task, 0);
	for (size_t i = 0; i < cpu_count(switches); i++)
		pf_bundle_finish(&cpu_at(switches, i)->bundle);
	TABLE_EACH (struct thread, thread, &switches->threads)
		buf_free(&thread->name);
	table_free(&switches->threads);
	BUFS_FREE(&switches->cpus, &switches->batch);
}
