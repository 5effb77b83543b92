/*
 * The table of threads over time: which one had an id, in which process, and under what name.
 *
 * A task is a thread, a process, or anything else that runs under a number, such as a goroutine.
 * Ids are used again, so one id may have many tasks: "500", then "500/2" and so on.
 *
 * A reader that meets things in time order changes the tasks itself, and says when an id passes to
 * a new one. A reader that does not, or that knows only names, notes what it learns and lets the
 * table choose. Both then ask tasks_find_at(). Tasks never move, and memory grows with their
 * number. Whatever returns a task adds it if need be, and returns NULL without memory.
 */
#ifndef TIMELINE_TASKS_H
#define TIMELINE_TASKS_H

#include "base/table.h"
#include "ev/scheduling.h"
#include "timeline/history.h"

/* What a P or T line can name. */
enum task_part { TASK_OWN_TRACK = 1, TASK_STATES = 2, TASK_AS_PROCESS = 4 };

/* What every event needs comes first, to share a cache line. */
struct task {
	uint64_t tid;
	struct task *current; /* that has the id; kept in the first only */
	struct task *process; /* NULL until it is known; see task_process() */
	uint32_t index; /* counted from 0, for callers' own state (BUF_SLOT) */
	uint32_t name_number; /* a reader's own for the name, which a new name sets to 0 */
	bool is_pinned; /* its process must not change for now */
	uint8_t used, named; /* the parts that have events, and those named to the sink */
	uint8_t state_track_len;
	char state_track[sizeof EV_STATE_TRACK "18446744073709551615/4294967295"];
	bool is_chosen, has_threads; /* by the table; and as a process that it chose */
	struct buf name, process_name; /* which also give the track its slack */

	struct task *first; /* with its id */
	struct task *sibling; /* a thread of the same process */
	const struct task *named_in; /* the process, when its tracks were named */
	uint64_t named_since; /* the time from which that name held */
	uint32_t successors; /* kept in the first only, as is the history */
	struct buf history;
};

struct tasks {
	struct ev_sink *sink;
	struct table all, names, by_name;
	struct buf key;
	uint64_t version; /* grows with each entry in a history */
	struct task *firsts[4096]; /* by the low bits of their ids, as are the answers */
	struct task_answer {
		struct task *task;
		uint64_t tid, version;
		struct range times;
	} answers[256];
};

/* *tasks must be zeroed. The sink gets the P and T lines of tasks that the table chooses. */
void tasks_init(struct tasks *tasks, struct ev_sink *sink, struct diag *diag);
void tasks_free(struct tasks *tasks);

/* The task that has an id now. Each space has ids of its own, and the other calls use space 0. */
MUST_USE struct task *tasks_find_in(struct tasks *tasks, uint64_t space, uint64_t tid);

MUST_USE static inline struct task *
tasks_find(struct tasks *tasks, uint64_t tid)
{
	struct task *first = tasks->firsts[tid % COUNT_OF(tasks->firsts)];

	return first && first->tid == tid ? first->current : tasks_find_in(tasks, 0, tid);
}

void tasks_look_up(struct tasks *tasks, uint64_t tid, uint64_t time, struct task_answer *answer);

/* As tasks_find_at(), with the times for which that holds. It lasts until the next call. */
MUST_USE static inline const struct task_answer *
tasks_answer(struct tasks *tasks, uint64_t tid, uint64_t time)
{
	struct task_answer *answer = &tasks->answers[tid % COUNT_OF(tasks->answers)];

	if (answer->version != tasks->version || answer->tid != tid ||
	    !range_has(answer->times, time))
		tasks_look_up(tasks, tid, time, answer);
	return answer;
}

/* The task that had an id at a time. Before its earliest, that one is the best that is known. */
MUST_USE static inline struct task *
tasks_find_at(struct tasks *tasks, uint64_t tid, int64_t time)
{
	return tasks_answer(tasks, tid, (uint64_t)MAX(time, 0))->task;
}

/* For a reader in time order. Its process is any task, usually the thread with the same id. */

/* A new task, which has the id of this one from a time on. */
MUST_USE struct task *tasks_reuse_id(struct tasks *tasks, struct task *task, int64_t time);

/* An empty name changes nothing. */
void task_rename(struct task *task, struct text name);
void task_rename_process(struct task *process, struct text name);

void task_place(struct task *task, struct task *process);

/* Says that two threads share a process, which may be known for neither yet. */
void task_join(struct task *task, struct task *other);

/*
 * For a reader that lets the table choose. A track has one name in ev, so a thread that is renamed
 * once task_use() was called goes on as another task, as does a process that starts another
 * program. Going back to a name is going back to its task. Notes may come in any order.
 */

void tasks_note_name(
    struct tasks *tasks, uint64_t time, uint32_t pid, uint32_t tid, struct text name);

/* The thread has its parent's name until it gets its own. */
void tasks_note_fork(
    struct tasks *tasks, uint64_t time, uint32_t pid, uint32_t tid, uint32_t parent_tid);
void tasks_note_exec(struct tasks *tasks, uint64_t time, uint32_t pid);

/* Gives a thread its process, unless something was noted of it. The pid may be NO_ID. */
void tasks_note_process(struct tasks *tasks, uint32_t pid, uint32_t tid);

/* In place of notes, where each event names its thread. The pid may be NO_ID, the name empty. */
MUST_USE struct task *tasks_find_named(
    struct tasks *tasks, uint32_t pid, uint64_t tid, struct text name);

/* Says that a chosen task has an event, which a later name must not take over. */
static inline void
task_use(struct task *task)
{
	task->used |= TASK_OWN_TRACK;
	if (task->process)
		task->process->used |= TASK_OWN_TRACK;
}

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

/* Its track, or as a process its id: "500", or "500/2". Empty for NULL. */
static inline struct text
task_id(const struct task *task)
{
	return task ? text_after(task_state_track(task), strlen(EV_STATE_TRACK)) : TEXT("");
}

#endif
