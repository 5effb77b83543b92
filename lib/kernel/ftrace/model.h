/* The state of the ftrace model, and what its parts share. */
#ifndef KERNEL_FTRACE_MODEL_H
#define KERNEL_FTRACE_MODEL_H

#include "ev/fields.h"
#include "kernel/ftrace/ftrace.h"

/* Which kind of event began a slice, for the ends that must find theirs. */
enum slice_tag {
	TAG_ANY,
	TAG_BINDER_CALL,
	TAG_WORK,
	TAG_RECLAIM,
	TAG_FENCE_WAIT,
};

/* The open slices of a track. The zero value is empty, and its place must be set before use. */
struct slice_stack {
	struct place place;
	uint32_t lane;
	struct buf open, texts;
};

struct ftrace_thread {
	struct slice_stack slices;
	bool was_active, is_gone;
	bool is_listed; /* its process is known for sure */
	bool was_woken; /* by sched_wakeup alone, and has not run since */
	uint32_t waker;
	int64_t woken;
};

enum cpu_track { CPU_OWN, CPU_IRQ, CPU_SOFTIRQ, CPU_TRACKS };

struct ftrace_cpu {
	int64_t latest;
	bool has_switched; /* ever */
	bool knows_task; /* so the next two hold */
	struct task *task; /* NULL for idle */
	int16_t priority;
	struct slice_stack *tracks[CPU_TRACKS]; /* NULL until used */
};

/* A binder transaction that has been sent and not received. */
struct transaction {
	struct task *sender;
	bool is_reply, is_oneway;
};

/* The fences of one context, which are signalled in order. */
struct fence_timeline {
	struct buf track;
	struct buf waiting; /* their numbers, the oldest first */
	bool is_emitted; /* the driver says when work is queued, which is more exact */
};

struct ftrace_model {
	struct diag *diag;
	struct tasks tasks;
	struct task_output out;
	struct scheduling scheduling;
	bool keeps_all;
	bool spells_arguments; /* of slices */
	int kernel; /* 100 times the major number, and the minor */
	uint64_t unattributed; /* compact events that came before their CPU's first switch */

	const struct task *expected; /* or NULL */
	struct buf threads, cpus;
	struct table states; /* by their letters */
	struct buf states_by_bits;
	struct table cpu_tracks, async_tracks, async_slices;
	struct buf spare_stacks;
	struct table transactions, address_spaces, fences;
	struct table skipped; /* a count for each name */

	/* Of the event in hand. */
	const struct ftrace_kind *kind;
	struct buf name, track, fields, key;
};

/* Each part's kinds. A row with no name ends them. */
extern const struct ftrace_kind ftrace_scheduling_kinds[], ftrace_task_kinds[],
    ftrace_marker_kinds[], ftrace_binder_kinds[], ftrace_kernel_kinds[], ftrace_counter_kinds[];

/* threads.c. All are NULL without memory. A thread or a CPU lasts until another is asked for. */

MUST_USE struct task *ftrace_replace_task(
    struct ftrace_model *model, struct task *task, int64_t time);

MUST_USE static inline struct ftrace_thread *
ftrace_thread_of(struct ftrace_model *model, const struct task *task)
{
	return task ? BUF_SLOT(&model->threads, struct ftrace_thread, task->index) : NULL;
}

/* The same, for a task that has been active. */
static inline struct ftrace_thread *
ftrace_known_thread(struct ftrace_model *model, const struct task *task)
{
	return &BUF_ITEMS(&model->threads, struct ftrace_thread)[task->index];
}

/* The task that is doing something at a time, or that something is done to. */
MUST_USE static inline struct task *
ftrace_active_task(struct ftrace_model *model, uint32_t tid, int64_t time)
{
	struct task *task = tasks_find(&model->tasks, tid);
	struct ftrace_thread *thread = ftrace_thread_of(model, task);

	if (thread && thread->is_gone)
		thread = ftrace_thread_of(model, task = ftrace_replace_task(model, task, time));
	if (!thread)
		return NULL;
	thread->was_active = true;
	return task;
}

/* The task that stands for a process. */
MUST_USE struct task *ftrace_process(struct ftrace_model *model, uint32_t pid);

void ftrace_rename(struct ftrace_model *model, struct task *task, struct str name);

MUST_USE static inline struct ftrace_cpu *
ftrace_cpu_at(struct ftrace_model *model, uint16_t cpu)
{
	return BUF_SLOT(&model->cpus, struct ftrace_cpu, cpu);
}

/* The same, for a CPU on which something has happened. */
MUST_USE static inline struct ftrace_cpu *
ftrace_note_time(struct ftrace_model *model, uint16_t number, int64_t time)
{
	struct ftrace_cpu *cpu = ftrace_cpu_at(model, number);

	model->scheduling.latest = MAX(model->scheduling.latest, time);
	if (cpu)
		cpu->latest = time;
	return cpu;
}

/* scheduling.c */

/* Makes a new task runnable. */
void ftrace_start_task(
    struct ftrace_model *model, const struct ftrace_event *event, struct task *task);

/* slices.c. A stack that is NULL is ignored. */

void slices_init(struct ftrace_model *model);

MUST_USE struct slice_stack *ftrace_thread_track(
    struct ftrace_model *model, const struct ftrace_event *event);
struct slice_stack *ftrace_cpu_track(
    struct ftrace_model *model, uint16_t number, enum cpu_track which);

/* Starts the fields of the next event with its category. */
static inline struct buf *
ftrace_start_fields(struct ftrace_model *model, struct text category)
{
	model->fields.len = 0;
	ev_add_attr(&model->fields, TEXT("cat"), category);
	return &model->fields;
}

/* Adds an argument of a slice to the model's fields, if those are needed. */
ALWAYS_INLINE void
ftrace_add_int(struct ftrace_model *model, struct text key, int64_t value)
{
	if (model->spells_arguments)
		ev_add_int(&model->fields, key, value);
}

/* Puts out an event of no length, with the model's fields. */
void ftrace_put(struct ftrace_model *model, enum ev_kind kind, int64_t time, struct place place,
    struct text name);

/* For a counter or a flow: false if it is only counted, and so need not be spelled and put. */
static inline bool
ftrace_must_put(struct ftrace_model *model, enum bulk_kind kind, int64_t time, struct place place)
{
	return !task_output_count(&model->out, kind, time, place);
}

/* Begins a slice with the model's fields. */
void slice_begin(struct ftrace_model *model, struct slice_stack *stack, int64_t time,
    struct text name, enum slice_tag tag);

/* Whether the innermost slice has a tag. */
bool slice_is_innermost(const struct slice_stack *stack, enum slice_tag tag);
void slice_add_fields(struct slice_stack *stack, struct text fields);

/* Ends the innermost slice with a tag, and adds fields to it. A lone end is counted. */
void slice_end(struct ftrace_model *model, struct slice_stack *stack, int64_t time,
    enum slice_tag tag, struct text fields);

/* Leaves all its slices open, as having lasted until a time. */
void slices_abandon(struct ftrace_model *model, struct slice_stack *stack, int64_t until);

/* Slices that belong to no thread. Those of a track get lanes, and each is known by a number. */
struct async_key {
	struct task *process; /* NULL for the system */
	struct str track;
	int64_t cookie;
};

/* Unless they nest, a begin is passed over while its key has a slice open. */
void async_begin(
    struct ftrace_model *model, struct async_key key, int64_t time, struct text name, bool nests);
void async_end(struct ftrace_model *model, struct async_key key, int64_t time);

/* The place of such a track, which lasts until the next call. */
struct place async_place(struct ftrace_model *model, struct async_key key);

/* Abandons the slices of every track, and frees the tracks. */
void slices_finish(struct ftrace_model *model);

/* kernel.c */

/* A value that is a kernel function's name, or else its address. It is kept in the model's name. */
struct text ftrace_function(struct ftrace_model *model, const struct ftrace_value *value);

#endif
