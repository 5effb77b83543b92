/* What task_output.c and task_lines.c spell alike: a task's process, and the fields of sched.h. */
#ifndef KERNEL_TASK_SPELLING_H
#define KERNEL_TASK_SPELLING_H

#include "kernel/task_output.h"

/* For all of a scheduling slice's fields but the reader's own, and its track. */
#define SCHED_FIELDS_SIZE 320

#define SYSTEM_PLACE "System"

static inline struct text
process_id(const struct task *process)
{
	return process ? task_id(process) : TEXT(SCHED_UNKNOWN_PROCESS);
}

/* The fields of a slice on a CPU that say whose it is. */
static inline char *
put_cpu_owner(char *to, const struct task *task)
{
	const struct task *process = task_process(task);

	to = PUT(to, "\t@cat=" SCHED_CPU_CATEGORY);
	if (process)
		to = put_uint(PUT(to, "\tpid="), process->tid);
	return put_uint(PUT(to, "\ttid="), task->tid);
}

ALWAYS_INLINE char *
put_priority(char *to, const struct sched_slice *slice)
{
	return slice->priority == SCHED_NO_PRIORITY
	    ? to
	    : put_int(PUT(to, "\tpriority="), slice->priority);
}

ALWAYS_INLINE char *
put_open_end(char *to, const struct sched_slice *slice)
{
	return slice->is_open ? PUT(to, "\t@open=end") : to;
}

/* The rest of its fields. `more` is the reader's own. */
ALWAYS_INLINE char *
put_cpu_fields(char *to, const struct sched_slice *slice, struct text more)
{
	to = put_text(put_priority(to, slice), more);
	if (slice->state)
		to = put_text(PUT(to, "\tend_state="), slice->state->letters);
	return put_open_end(to, slice);
}

ALWAYS_INLINE char *
put_state_fields(char *to, const struct sched_slice *slice, struct text more)
{
	to = put_text(PUT(to, "\t@cat=" SCHED_STATE_CATEGORY "\tstate="), slice->state->letters);
	if (slice->cpu != SCHED_NO_CPU)
		to = put_uint(PUT(to, "\tcpu="), slice->cpu);
	to = put_priority(to, slice);
	if (slice->waker != SCHED_NO_WAKER)
		to = put_uint(PUT(to, "\twaker="), slice->waker);
	return put_open_end(put_text(to, more), slice);
}

/* A held task_event, which its track, name and fields follow. No ev_kind is a sched_kind. */
struct held_event {
	char kind, place;
	uint32_t task, track_len, name_len;
	int64_t time;
	uint64_t duration;
} __attribute__((packed, may_alias));

#define NO_TASK UINT32_MAX

static inline bool
is_sched_record(struct text record)
{
	return *record.ptr == SCHED_ON_CPU || *record.ptr == SCHED_STATE;
}

_Static_assert(offsetof(struct held_event, time) == offsetof(struct sched_slice, time),
    "both kinds of record have their time in one place");

static inline int64_t
time_of_record(struct text record)
{
	return ((const struct held_event *)record.ptr)->time;
}

#endif
