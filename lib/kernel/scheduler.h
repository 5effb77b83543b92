/*
 * Context switches and wakeups, in time order, to the slices of ev/scheduling.h. It knows no format
 * and no kernel: the reader says what the states are, and which change begins which.
 */
#ifndef KERNEL_SCHEDULER_H
#define KERNEL_SCHEDULER_H

#include "kernel/task_output.h"

#define SCHED_MOST_CPUS SCHED_NO_CPU

extern const struct sched_state sched_running;

struct scheduler {
	struct task_output *out;
	struct buf threads, cpus;
	bool awaits_process; /* a state waits for a running thread to tell its process */
	int64_t latest; /* where slices that never end stop. A reader may move it later */
};

/* One thread's part in a switch or a wakeup. */
struct sched_change {
	int64_t time;
	struct task *task; /* NULL for the idle task */
	uint16_t cpu; /* with SCHED_NO_CPU there are only states */
	int16_t priority;
	uint32_t waker;
	struct text fields; /* more arguments, for the state that begins */
	struct text cpu_fields; /* and for the slice on the CPU */
};

struct scheduler scheduler_new(struct task_output *out, struct diag *diag);

/* Puts out what is still open, and frees the scheduler. */
void scheduler_finish(struct scheduler *scheduler);

/* NULL if it is not known. */
const struct sched_state *scheduler_state_of(struct scheduler *scheduler, const struct task *task);

/* A state must last as long as the output does. */
void scheduler_set_state(struct scheduler *scheduler, const struct sched_change *change,
    const struct sched_state *state);
void scheduler_switch_out(struct scheduler *scheduler, const struct sched_change *change,
    const struct sched_state *state);
void scheduler_switch_in(struct scheduler *scheduler, const struct sched_change *change);

/* Adds arguments to a thread's state, or to the one before, whichever has a reason. */
bool scheduler_add_reason(struct scheduler *scheduler, const struct task *task, struct text fields);

/* Where changes are missing: these leave open what is known to have lasted until a time. */
void scheduler_lose_thread(struct scheduler *scheduler, const struct task *task, int64_t until);
void scheduler_lose_cpu(struct scheduler *scheduler, uint16_t number, int64_t until);

#endif
