#include "kernel/scheduler.h"

#include <inttypes.h>

const struct sched_state sched_running = {TEXT_INIT("Running"), TEXT_INIT("Running")};

/* A slice that has not been put out. Its kind is SCHED_NONE if there is none. */
struct pending {
	struct sched_slice slice;
	uint64_t ticket;
	struct buf fields;
};

struct thread {
	struct pending now;
	struct pending before; /* has ended, but its reason or its process may be yet to come */
};

struct scheduler
scheduler_new(struct task_output *out, struct diag *diag)
{
	return (struct scheduler){out, buf_new(diag), buf_new(diag), false, INT64_MIN};
}

static struct thread *
thread_at(struct scheduler *scheduler, uint32_t index)
{
	return BUF_SLOT(&scheduler->threads, struct thread, index);
}

static struct pending *
cpu_at(struct scheduler *scheduler, uint16_t cpu)
{
	return cpu == SCHED_NO_CPU ? NULL : BUF_SLOT(&scheduler->cpus, struct pending, cpu);
}

static inline void
begin(struct scheduler *scheduler, struct pending *pending, enum sched_kind kind,
    const struct sched_change *change, const struct sched_state *state)
{
	struct text fields = kind == SCHED_STATE ? change->fields : change->cpu_fields;

	pending->slice = (struct sched_slice){(char)kind, false, change->priority, change->cpu,
	    change->task->index, change->waker, change->time, 0, state};
	pending->ticket = task_output_ticket(scheduler->out);
	pending->fields.diag = scheduler->cpus.diag;
	pending->fields.len = 0;
	if (fields.len)
		text_add(&pending->fields, fields);
}

/* A slice whose end was not seen, or lies before its start, is open. */
static inline void
set_end(struct sched_slice *slice, int64_t end, bool seen)
{
	slice->is_open = !seen || end < slice->time;
	slice->duration = end < slice->time ? 0 : (uint64_t)end - (uint64_t)slice->time;
}

static inline void
put(struct scheduler *scheduler, struct pending *pending)
{
	if (pending->slice.kind)
		task_output_put_sched(
		    scheduler->out, pending->ticket, &pending->slice, text_in(&pending->fields));
	pending->slice.kind = SCHED_NONE;
}

static void
put_open(struct scheduler *scheduler, struct pending *pending, int64_t until)
{
	set_end(&pending->slice, until, false);
	put(scheduler, pending);
}

const struct sched_state *
scheduler_state_of(struct scheduler *scheduler, const struct task *task)
{
	const struct thread *thread = thread_at(scheduler, task->index);

	return thread && thread->now.slice.kind ? thread->now.slice.state : NULL;
}

void
scheduler_set_state(
    struct scheduler *scheduler, const struct sched_change *change, const struct sched_state *state)
{
	struct thread *thread = change->task ? thread_at(scheduler, change->task->index) : NULL;

	scheduler->latest = MAX(scheduler->latest, change->time);
	if (!thread)
		return;

	struct pending *now = &thread->now;
	put(scheduler, &thread->before);
	set_end(&now->slice, change->time, true);
	if (now->slice.kind && now->slice.is_open)
		diag_note(scheduler->cpus.diag, "sched.backward_times",
		    "the scheduling of thread %" PRIu64 " goes back in time; left its state open",
		    change->task->tid);
	if (now->slice.kind &&
	    (now->slice.state->has_reason ||
		(scheduler->awaits_process && state == &sched_running &&
		    !task_process(change->task))))
		*thread = (struct thread){.now = thread->before, .before = *now};
	else
		put(scheduler, now);
	begin(scheduler, now, SCHED_STATE, change, state);
}

void
scheduler_switch_out(
    struct scheduler *scheduler, const struct sched_change *change, const struct sched_state *state)
{
	struct pending *cpu = cpu_at(scheduler, change->cpu);

	scheduler_set_state(scheduler, change, state);
	if (cpu && change->task && cpu->slice.task == change->task->index) {
		set_end(&cpu->slice, change->time, true);
		cpu->slice.state = state;
		put(scheduler, cpu);
	}
}

void
scheduler_switch_in(struct scheduler *scheduler, const struct sched_change *change)
{
	struct pending *cpu = cpu_at(scheduler, change->cpu);

	if (cpu && cpu->slice.kind) {
		diag_note(scheduler->cpus.diag, "sched.missing_switches",
		    "a switch on CPU %d is missing; left open the slice that it would have ended",
		    change->cpu);
		scheduler_lose_cpu(scheduler, change->cpu, INT64_MIN);
	}
	scheduler_set_state(scheduler, change, &sched_running);
	if (cpu && change->task)
		begin(scheduler, cpu, SCHED_ON_CPU, change, NULL);
}

bool
scheduler_add_reason(struct scheduler *scheduler, const struct task *task, struct text fields)
{
	struct thread *thread = thread_at(scheduler, task->index);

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
lose_thread(struct scheduler *scheduler, struct thread *thread, int64_t until)
{
	bool is_final = thread->now.slice.kind && thread->now.slice.state->is_final;

	put(scheduler, &thread->before);
	put_open(scheduler, &thread->now, is_final ? INT64_MIN : until);
}

void
scheduler_lose_thread(struct scheduler *scheduler, const struct task *task, int64_t until)
{
	struct thread *thread = thread_at(scheduler, task->index);

	if (thread)
		lose_thread(scheduler, thread, until);
}

void
scheduler_lose_cpu(struct scheduler *scheduler, uint16_t number, int64_t until)
{
	struct pending *cpu = cpu_at(scheduler, number);
	struct thread *thread =
	    cpu && cpu->slice.kind ? thread_at(scheduler, cpu->slice.task) : NULL;

	if (!thread)
		return;
	if (thread->now.slice.state == &sched_running && thread->now.slice.cpu == number)
		lose_thread(scheduler, thread, until);
	put_open(scheduler, cpu, until);
}

void
scheduler_finish(struct scheduler *scheduler)
{
	for (size_t i = 0; i < BUF_COUNT(&scheduler->threads, struct thread); i++) {
		struct thread *thread = &BUF_ITEMS(&scheduler->threads, struct thread)[i];

		if (thread->now.slice.kind && thread->now.slice.state == &sched_running)
			scheduler_lose_cpu(scheduler, thread->now.slice.cpu, scheduler->latest);
		lose_thread(scheduler, thread, scheduler->latest);
		buf_free(&thread->now.fields);
		buf_free(&thread->before.fields);
	}
	for (size_t i = 0; i < BUF_COUNT(&scheduler->cpus, struct pending); i++) {
		struct pending *cpu = &BUF_ITEMS(&scheduler->cpus, struct pending)[i];

		put_open(scheduler, cpu, scheduler->latest);
		buf_free(&cpu->fields);
	}
	buf_free(&scheduler->threads);
	buf_free(&scheduler->cpus);
}
