/* Tasks that start, are renamed and exit, and the processes that they belong to. */
#include "kernel/ftrace/model.h"

#define CLONE_THREAD 0x10000

/* Nothing more can happen to a task whose id is free. */
static void
end_task(struct ftrace_model *model, struct task *task, int64_t time)
{
	struct ftrace_thread *thread = ftrace_thread_of(model, task);

	if (!thread)
		return;
	thread->is_gone = true;
	slices_abandon(model, &thread->slices, time);
	scheduling_lose_thread(&model->scheduling, task, INT64_MIN);
}

struct task *
ftrace_replace_task(struct ftrace_model *model, struct task *task, int64_t time)
{
	end_task(model, task, time);
	return tasks_reuse_id(&model->tasks, task, time);
}

struct task *
ftrace_process(struct ftrace_model *model, uint32_t pid)
{
	struct task *process = tasks_find(&model->tasks, pid);

	if (process && !process->process)
		task_place(process, process);
	return process;
}

void
ftrace_rename(struct ftrace_model *model, struct task *task, struct str name)
{
	if (task && !str_equal(name, buf_str(&task->name)))
		task_rename(task, text_of(&model->name, name));
}

/* A task that was surely in another process must be a new one. */
static struct task *
list_task(struct ftrace_model *model, int64_t time, uint32_t pid, uint32_t tid)
{
	struct task *task = tasks_find(&model->tasks, tid);
	struct ftrace_thread *thread = ftrace_thread_of(model, task);

	if (!thread || !pid)
		return thread ? task : NULL;
	if (thread->is_listed && task->process && task->process->tid != pid)
		thread = ftrace_thread_of(model, task = ftrace_replace_task(model, task, time));
	if (!thread)
		return NULL;
	if (!task->process || task->process->tid != pid)
		task_place(task, ftrace_process(model, pid));
	thread->is_listed = true;
	return task;
}

void
ftrace_list_thread(
    struct ftrace_model *model, int64_t time, uint32_t pid, uint32_t tid, struct text name)
{
	struct task *task = list_task(model, time, pid, tid);

	if (task)
		task_rename(task, name);
}

void
ftrace_list_process(struct ftrace_model *model, int64_t time, uint32_t pid, struct text name)
{
	struct task *process = list_task(model, time, pid, pid);

	if (process)
		task_rename_process(process, name);
}

void
ftrace_hint_thread(
    struct ftrace_model *model, int64_t time, uint32_t pid, uint32_t tid, struct str name)
{
	struct task *task = tid ? ftrace_active_task(model, tid, time) : NULL;
	struct ftrace_thread *thread = ftrace_thread_of(model, task);

	if (!task || !thread)
		return;
	if (pid && !thread->is_listed)
		thread->is_listed = list_task(model, time, pid, tid) != NULL;
	if (!task->name.len)
		ftrace_rename(model, task, name);
}

/* The task that an id now stands for, which is not one that has already done something. */
static struct task *
new_task(struct ftrace_model *model, uint32_t tid, int64_t time)
{
	struct task *task = tasks_find(&model->tasks, tid);
	struct ftrace_thread *thread = ftrace_thread_of(model, task);

	if (thread && thread->was_active && !ftrace_replace_task(model, task, time))
		return NULL;
	return ftrace_active_task(model, tid, time);
}

static bool
play_newtask(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { TID, COMM, FLAGS };
	uint32_t tid = (uint32_t)event->values[TID].number;

	if (!tid || tid == event->tid)
		return false;

	struct task *creator = ftrace_active_task(model, event->tid, event->time);
	struct task *task = new_task(model, tid, event->time);
	struct ftrace_thread *thread = ftrace_thread_of(model, task);
	if (!creator || !thread)
		return true;
	if (event->values[FLAGS].number & CLONE_THREAD) {
		task_join(task, creator);
	} else {
		task_place(task, task);
		thread->is_listed = true;
	}
	ftrace_rename(model, task, event->values[COMM].text);
	ftrace_start_task(model, event, task);
	return true;
}

/* Since Linux 6.14 the event has no pid. */
static bool
play_rename(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { TID, COMM };
	uint32_t tid = (uint32_t)event->values[TID].number;

	ftrace_rename(model, ftrace_active_task(model, tid ? tid : event->tid, event->time),
	    event->values[COMM].text);
	return true;
}

/* The thread runs on for a moment, and its last switch says that it is dead. */
static bool
play_exit(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { TID, PID, COMM };

	ftrace_hint_thread(model, event->time, (uint32_t)event->values[PID].number,
	    (uint32_t)event->values[TID].number, event->values[COMM].text);
	return !model->keeps_all;
}

/* This comes some time after the exit, so a new task may have the id already. */
static bool
play_free(struct ftrace_model *model, const struct ftrace_event *event)
{
	struct task *task = tasks_find(&model->tasks, (uint32_t)event->values[0].number);
	const struct task_state *state =
	    task ? scheduling_state_of(&model->scheduling, task) : NULL;

	if (task && task->tid && (!state || state->is_final))
		end_task(model, task, event->time);
	return true;
}

const struct ftrace_kind ftrace_task_kinds[] = {
    {"task_newtask", "pid comm clone_flags", play_newtask},
    {"task_rename", "pid newcomm", play_rename},
    {"sched_process_exit", "pid tgid comm", play_exit},
    {"sched_process_free", "pid", play_free},
    {0},
};
