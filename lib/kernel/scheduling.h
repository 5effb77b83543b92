/*
 * Context switches and wakeups, in time order, to the slices of ev/scheduling.h. It knows no format
 * and no kernel: the reader says what the states are, and which change begins which.
 */
#ifndef KERNEL_SCHEDULING_H
#define KERNEL_SCHEDULING_H

#include "kernel/task_output.h"

#define MOST_CPUS NO_CPU

extern const struct task_state task_running;

/* A slice that has not been put out. Its kind is SCHEDULING_NONE if there is none. */
struct pending_slice {
	struct scheduling_slice slice;
	uint32_t fields; /* 1 plus the index of its reader's own in the scheduling's, or 0 */
	uint64_t ticket;
};

struct thread_slices {
	struct pending_slice now;
	struct pending_slice before; /* has ended, but may yet get its reason or its process */
};

struct scheduling {
	struct task_output *out;
	struct buf threads, cpus;
	struct buf fields, spare_fields; /* of bufs, and of the numbers of those not in use */
	bool awaits_process; /* a state waits for a running thread to tell its process */
	int64_t latest; /* where slices that never end stop. A reader may move it later */
};

/* One thread's part in a switch or a wakeup. */
struct scheduling_change {
	int64_t time;
	struct task *task; /* NULL for the idle task */
	uint16_t cpu; /* with NO_CPU there are only states */
	int16_t priority;
	uint32_t waker;
	struct text fields; /* more arguments, for the state that begins */
	struct text cpu_fields; /* and for the slice on the CPU */
};

struct scheduling scheduling_new(struct task_output *out, struct diag *diag);

/* Puts out what is still open, and frees the scheduling. */
void scheduling_finish(struct scheduling *scheduling);

/* Adds arguments to a thread's state, or to the one before, whichever has a reason. */
bool scheduling_add_reason(
    struct scheduling *scheduling, const struct task *task, struct text fields);

/* Where changes are missing: these leave open what is known to have lasted until a time. */
void scheduling_lose_thread(struct scheduling *scheduling, const struct task *task, int64_t until);
void scheduling_lose_cpu(struct scheduling *scheduling, uint16_t number, int64_t until);

/* The rest is inline, since a system's trace has little else. These are its slow parts. */
void scheduling_keep_fields(
    struct scheduling *scheduling, struct pending_slice *pending, struct text fields);
void scheduling_put_with_fields(struct scheduling *scheduling, struct pending_slice *pending);
COLD void scheduling_note_backward(struct scheduling *scheduling, const struct task *task);
COLD void scheduling_miss_switch(struct scheduling *scheduling, uint16_t cpu);

static inline struct thread_slices *
scheduling_thread(struct scheduling *scheduling, uint32_t index)
{
	return BUF_SLOT(&scheduling->threads, struct thread_slices, index);
}

static inline struct pending_slice *
scheduling_cpu(struct scheduling *scheduling, uint16_t cpu)
{
	return cpu == NO_CPU ? NULL : BUF_SLOT(&scheduling->cpus, struct pending_slice, cpu);
}

ALWAYS_INLINE void
pending_begin(struct scheduling *scheduling, struct pending_slice *pending,
    enum scheduling_kind kind, const struct scheduling_change *change,
    const struct task_state *state)
{
	struct text fields = kind == SCHEDULING_STATE ? change->fields : change->cpu_fields;

	pending->slice = (struct scheduling_slice){(char)kind, false, change->priority, change->cpu,
	    change->task->index, change->waker, change->time, 0, state};
	pending->ticket = task_output_scheduling_ticket(scheduling->out, kind);
	pending->fields = 0;
	if (fields.len)
		scheduling_keep_fields(scheduling, pending, fields);
}

/* A slice whose end was not seen, or lies before its start, is open. */
ALWAYS_INLINE void
pending_end(struct pending_slice *pending, int64_t end, bool seen)
{
	struct scheduling_slice *slice = &pending->slice;

	slice->is_open = !seen || end < slice->time;
	slice->duration = end < slice->time ? 0 : (uint64_t)end - (uint64_t)slice->time;
}

/* `kind` is the one that it has, if any. */
ALWAYS_INLINE void
pending_put(struct scheduling *scheduling, struct pending_slice *pending, enum scheduling_kind kind)
{
	if (pending->fields)
		scheduling_put_with_fields(scheduling, pending);
	else if (pending->slice.kind)
		task_output_put_scheduling(scheduling->out, pending->ticket, kind, &pending->slice);
	pending->slice.kind = SCHEDULING_NONE;
}

/* NULL if it is not known. */
static inline const struct task_state *
scheduling_state_of(struct scheduling *scheduling, const struct task *task)
{
	const struct thread_slices *thread = scheduling_thread(scheduling, task->index);

	return thread && thread->now.slice.kind ? thread->now.slice.state : NULL;
}

/* A state must last as long as the output does. */
ALWAYS_INLINE void
scheduling_set_state(struct scheduling *scheduling, const struct scheduling_change *change,
    const struct task_state *state)
{
	struct thread_slices *thread =
	    change->task ? scheduling_thread(scheduling, change->task->index) : NULL;

	scheduling->latest = MAX(scheduling->latest, change->time);
	if (!thread)
		return;

	struct pending_slice *now = &thread->now;
	if (thread->before.slice.kind)
		pending_put(scheduling, &thread->before, SCHEDULING_STATE);
	if (now->slice.kind) {
		bool waits = now->slice.state->has_reason ||
		    (scheduling->awaits_process && state == &task_running &&
			!task_process(change->task));
		struct pending_slice *ended = waits ? &thread->before : now;

		if (waits)
			*ended = *now;
		pending_end(ended, change->time, true);
		if (ended->slice.is_open)
			scheduling_note_backward(scheduling, change->task);
		if (!waits)
			pending_put(scheduling, now, SCHEDULING_STATE);
	}
	pending_begin(scheduling, now, SCHEDULING_STATE, change, state);
}

ALWAYS_INLINE void
scheduling_switch_out(struct scheduling *scheduling, const struct scheduling_change *change,
    const struct task_state *state)
{
	struct pending_slice *cpu = scheduling_cpu(scheduling, change->cpu);

	scheduling_set_state(scheduling, change, state);
	if (cpu && change->task && cpu->slice.task == change->task->index) {
		pending_end(cpu, change->time, true);
		cpu->slice.state = state;
		pending_put(scheduling, cpu, SCHEDULING_ON_CPU);
	}
}

ALWAYS_INLINE void
scheduling_switch_in(struct scheduling *scheduling, const struct scheduling_change *change)
{
	struct pending_slice *cpu = scheduling_cpu(scheduling, change->cpu);

	if (cpu && cpu->slice.kind)
		scheduling_miss_switch(scheduling, change->cpu);
	scheduling_set_state(scheduling, change, &task_running);
	if (cpu && change->task)
		pending_begin(scheduling, cpu, SCHEDULING_ON_CPU, change, NULL);
}

#endif
