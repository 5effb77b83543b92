/*
 * Context switches and wakeups, in time order, to the slices of ev/scheduling.h. It knows no format
 * and no kernel: the reader says what the states are, and which change begins which.
 */
#ifndef KERNEL_SCHEDULING_H
#define KERNEL_SCHEDULING_H

#include "kernel/task_output.h"

#define MOST_CPUS NO_CPU

extern const struct task_state task_running;

struct scheduling {
	struct task_output *out;
	struct buf threads, cpus;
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

/* NULL if it is not known. */
const struct task_state *scheduling_state_of(
    struct scheduling *scheduling, const struct task *task);

/* A state must last as long as the output does. */
void scheduling_set_state(struct scheduling *scheduling, const struct scheduling_change *change,
    const struct task_state *state);
void scheduling_switch_out(struct scheduling *scheduling, const struct scheduling_change *change,
    const struct task_state *state);
void scheduling_switch_in(struct scheduling *scheduling, const struct scheduling_change *change);

/* Adds arguments to a thread's state, or to the one before, whichever has a reason. */
bool scheduling_add_reason(
    struct scheduling *scheduling, const struct task *task, struct text fields);

/* Where changes are missing: these leave open what is known to have lasted until a time. */
void scheduling_lose_thread(struct scheduling *scheduling, const struct task *task, int64_t until);
void scheduling_lose_cpu(struct scheduling *scheduling, uint16_t number, int64_t until);

#endif
