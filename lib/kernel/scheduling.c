#include "kernel/scheduling.h"

#include <inttypes.h>

const struct task_state task_running = {TEXT_INIT("Running"), TEXT_INIT("Running")};

/* A slice that has not been put out. Its kind is SCHEDULING_NONE if there is none. */
struct pending {
	struct scheduling_slice slice;
	uint64_t ticket;
	struct buf fields;
};

struct thread {
	struct pending now;
	struct pending before; /* has ended, but its reason or its process may be yet to come */
};

struct scheduling
scheduling_new(struct task_output *out, struct diag *diag)
{
	return (struct scheduling){out, buf_new(diag), buf_new(diag), false, INT64_MIN};
}

static struct thread *
thread_at(struct scheduling *scheduling, uint32_t index)
{
	return BUF_SLOT(&scheduling->threads, struct thread, index);
}

static struct pending *
cpu_at(struct scheduling *scheduling, uint16_t cpu)
{
	return cpu == NO_CPU ? NULL : BUF_SLOT(&scheduling->cpus, struct pending, cpu);
}

static inline void
begin(struct scheduling *scheduling, struct pending *pending, enum scheduling_kind kind,
    const struct scheduling_change *change, const struct task_state *state)
{
	struct text fields = kind == SCHEDULING_STATE ? change->fields : change->cpu_fields;

	pending->slice = (struct scheduling_slice){(char)kind, false, change->priority, change->cpu,
	    change->task->index, change->waker, change->time, 0, state};
	pending->ticket = task_output_scheduling_ticket(scheduling->out, kind);
	pending->fields.diag = scheduling->cpus.diag;
	pending->fields.len = 0;
	if (fields.len)
		text_add(&pending->fields, fields);
}

/* A slice whose end was not seen, or lies before its start, is open. */
static inline void
set_end(struct scheduling_slice *slice, int64_t end, bool seen)
{
	slice->is_open = !seen || end < slice->time;
	slice->duration = end < slice->time ? 0 : (uint64_t)end - (uint64_t)slice->time;
}

static inline void
put(struct scheduling *scheduling, struct pending *pending)
{
	if (pending->slice.kind)
		task_output_put_scheduling(
		    scheduling->out, pending->ticket, &pending->slice, text_in(&pending->fields));
	pending->slice.kind = SCHEDULING_NONE;
}

static void
put_open(struct scheduling *scheduling, struct pending *pending, int64_t until)
{
	set_end(&pending->slice, until, false);
	put(scheduling, pending);
}

const struct task_state *
scheduling_state_of(struct scheduling *scheduling, const struct task *task)
{
	const struct thread *thread = thread_at(scheduling, task->index);

	return thread && thread->now.slice.kind ? thread->now.slice.state : NULL;
}

void
scheduling_set_state(struct scheduling *scheduling, const struct scheduling_change *change,
    const struct task_state *state)
{
	struct thread *thread = change->task ? thread_at(scheduling, change->task->index) : NULL;

	scheduling->latest = MAX(scheduling->latest, change->time);
	if (!thread)
		return;

	struct pending *now = &thread->now;
	put(scheduling, &thread->before);
	set_end(&now->slice, change->time, true);
	if (now->slice.kind && now->slice.is_open)
		diag_note(scheduling->cpus.diag, "sched.backward_times",
		    "the scheduling of thread %" PRIu64 " goes back in time; left its state open",
		    change->task->tid);
	if (now->slice.kind &&
	    (now->slice.state->has_reason ||
		(scheduling->awaits_process && state == &task_running &&
		    !task_process(change->task))))
		*thread = (struct thread){.now = thread->before, .before = *now};
	else
		put(scheduling, now);
	begin(scheduling, now, SCHEDULING_STATE, change, state);
}

void
scheduling_switch_out(struct scheduling *scheduling, const struct scheduling_change *change,
    const struct task_state *state)
{
	struct pending *cpu = cpu_at(scheduling, change->cpu);

	scheduling_set_state(scheduling, change, state);
	if (cpu && change->task && cpu->slice.task == change->task->index) {
		set_end(&cpu->slice, change->time, true);
		cpu->slice.state = state;
		put(scheduling, cpu);
	}
}

void
scheduling_switch_in(struct scheduling *scheduling, const struct scheduling_change *change)
{
	struct pending *cpu = cpu_at(scheduling, change->cpu);

	if (cpu && cpu->slice.kind) {
		diag_note(scheduling->cpus.diag, "sched.missing_switches",
		    "a switch on CPU %d is missing; left open the slice that it would have ended",
		    change->cpu);
		scheduling_lose_cpu(scheduling, change->cpu, INT64_MIN);
	}
	scheduling_set_state(scheduling, change, &task_running);
	if (cpu && change->task)
		begin(scheduling, cpu, SCHEDULING_ON_CPU, change, NULL);
}

bool
scheduling_add_reason(struct scheduling *scheduling, const struct task *task, struct text fields)
{
	struct thread *thread = thread_at(scheduling, task->index);

	if (!thread || !thread->now.slice.kind)
		return false;

	struct pending *blocked =
	    thread->now.slice.state->has_reason ? &thread->now : &thread->before;
	if (!blocked->slice.kind || !blocked->slice.state->has_reason)
		return false;
	text_keep(&blocked->fields, fields);
	return true;
}

static void
lose_thread(struct scheduling *scheduling, struct thread *thread, int64_t until)
{
	bool is_final = thread->now.slice.kind && thread->now.slice.state->is_final;

	put(scheduling, &thread->before);
	put_open(scheduling, &thread->now, is_final ? INT64_MIN : until);
}

void
scheduling_lose_thread(struct scheduling *scheduling, const struct task *task, int64_t until)
{
	struct thread *thread = thread_at(scheduling, task->index);

	if (thread)
		lose_thread(scheduling, thread, until);
}

void
scheduling_lose_cpu(struct scheduling *scheduling, uint16_t number, int64_t until)
{
	struct pending *cpu = cpu_at(scheduling, number);
	struct thread *thread =
	    cpu && cpu->slice.kind ? thread_at(scheduling, cpu->slice.task) : NULL;

	if (!thread)
		return;
	if (thread->now.slice.state == &task_running && thread->now.slice.cpu == number)
		lose_thread(scheduling, thread, until);
	put_open(scheduling, cpu, until);
}

void
scheduling_finish(struct scheduling *scheduling)
{
	BUF_EACH (struct thread, thread, &scheduling->threads) {
		if (thread->now.slice.kind && thread->now.slice.state == &task_running)
			scheduling_lose_cpu(scheduling, thread->now.slice.cpu, scheduling->latest);
		lose_thread(scheduling, thread, scheduling->latest);
		BUFS_FREE(&thread->now.fields, &thread->before.fields);
	}
	BUF_EACH (struct pending, cpu, &scheduling->cpus) {
		put_open(scheduling, cpu, scheduling->latest);
		buf_free(&cpu->fields);
	}
	BUFS_FREE(&scheduling->threads, &scheduling->cpus);
}
