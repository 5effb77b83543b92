/*
 * The threads of a system over time. A process is the task that has its id, and an id that is used
 * again belongs to a new task.
 */
#ifndef KERNEL_TASKS_H
#define KERNEL_TASKS_H

#include "base/table.h"
#include "ev/scheduling.h"

/* What every event needs comes first, to share a cache line. */
struct task {
	uint64_t tid;
	struct task *process; /* NULL until it is known; see task_process() */
	uint32_t index; /* counted from 0, for callers' own state (BUF_SLOT) */
	bool is_pinned; /* its process must not change for now */
	uint8_t used, named; /* task_output's sets of enum task_part */
	uint8_t state_track_len;
	char state_track[sizeof SCHED_STATE_TRACK "18446744073709551615/4294967295"];
	struct buf name, process_name; /* which also give the track its slack */

	uint32_t generation; /* 1 for the first with its id */
	int64_t born;
	struct task *newest; /* with the same id; kept up in the first only */
	struct task *sibling; /* a thread of the same process */
	const struct task *named_in; /* task_output's */
};

#define TASKS_CACHED 4096

struct tasks {
	struct table all;
	struct task *cache[TASKS_CACHED]; /* the newest, by the low bits of their ids */
};

void tasks_init(struct tasks *tasks, struct diag *diag);
void tasks_free(struct tasks *tasks);

/* Tasks never move. These two add one, and are NULL without memory. */
MUST_USE struct task *tasks_search(struct tasks *tasks, uint64_t tid);
MUST_USE struct task *tasks_reuse_id(struct tasks *tasks, struct task *newest, int64_t time);

/* The newest task with an id, which is added if there is none. */
MUST_USE static inline struct task *
tasks_find(struct tasks *tasks, uint64_t tid)
{
	struct task *task = tasks->cache[tid % TASKS_CACHED];

	return task && task->tid == tid ? task : tasks_search(tasks, tid);
}

/* The task that had an id at a time, or NULL. */
const struct task *tasks_find_at(const struct tasks *tasks, uint64_t tid, int64_t time);

/* An empty name changes nothing. */
void task_rename(struct task *task, struct text name);
void task_rename_process(struct task *process, struct text name);

void task_place(struct task *task, struct task *process);

/* Says that two threads share a process, which may be known for neither yet. */
void task_join(struct task *task, struct task *other);

/* NULL if it is unknown. */
static inline struct task *
task_process(const struct task *task)
{
	return task->process || !task->sibling || task->is_pinned ? task->process
								  : task->sibling->process;
}

static inline struct text
task_state_track(const struct task *task)
{
	return (struct text){task->state_track, task->state_track_len};
}

/* Its track, or as a process its id: "500", or "500/2". */
static inline struct text
task_id(const struct task *task)
{
	return text_after(task_state_track(task), strlen(SCHED_STATE_TRACK));
}

#endif
