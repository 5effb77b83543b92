#include "kernel/tasks.h"

void
tasks_init(struct tasks *tasks, struct diag *diag)
{
	*tasks = (struct tasks){.all = table_new(sizeof(struct task), diag)};
}

void
tasks_free(struct tasks *tasks)
{
	for (size_t i = 0; i < table_count(&tasks->all); i++) {
		struct task *task = table_at(&tasks->all, i);

		buf_free(&task->name);
		buf_free(&task->process_name);
	}
	table_free(&tasks->all);
}

static struct task *
add_task(struct tasks *tasks, uint64_t tid, uint32_t generation)
{
	uint64_t key[] = {tid, generation};
	char track[sizeof SCHED_STATE_TRACK + 2 * NUMBER_SIZE];
	bool added;
	struct task *task = table_add(&tasks->all, STR_OF(key), &added);

	if (!task || !added)
		return task;

	char *end = put_uint(PUT(track, SCHED_STATE_TRACK), tid);
	if (generation > 1)
		end = put_uint(PUT(end, "/"), generation);
	*task = (struct task){.tid = tid,
	    .index = (uint32_t)table_index(task),
	    .generation = generation,
	    .born = INT64_MIN,
	    .newest = task,
	    .name = buf_new(tasks->all.entries.diag),
	    .process_name = buf_new(tasks->all.entries.diag),
	    .state_track_len = (uint8_t)(end - track)};
	memcpy(task->state_track, track, task->state_track_len);
	return task;
}

struct task *
tasks_search(struct tasks *tasks, uint64_t tid)
{
	struct task *first = add_task(tasks, tid, 1);

	return tasks->cache[tid % TASKS_CACHED] = first ? first->newest : NULL;
}

struct task *
tasks_reuse_id(struct tasks *tasks, struct task *newest, int64_t time)
{
	struct task *first = add_task(tasks, newest->tid, 1);
	struct task *task = add_task(tasks, newest->tid, newest->generation + 1);

	if (!first || !task)
		return NULL;
	task->born = time;
	return tasks->cache[task->tid % TASKS_CACHED] = first->newest = task;
}

const struct task *
tasks_find_at(const struct tasks *tasks, uint64_t tid, int64_t time)
{
	uint64_t key[] = {tid, 1};
	const struct task *found = table_find(&tasks->all, STR_OF(key));

	for (uint32_t last = found ? found->newest->generation : 0;
	     found && found->generation < last;) {
		key[1] = ((uint64_t)found->generation + last + 1) / 2;

		const struct task *middle = table_find(&tasks->all, STR_OF(key));
		if (middle->born <= time)
			found = middle;
		else
			last = middle->generation - 1;
	}
	return found;
}

static void
set_name(struct task *task, struct buf *store, struct text name)
{
	if (name.len && !text_equal(name, text_in(store))) {
		text_keep(store, name);
		task->named = 0;
	}
}

void
task_rename(struct task *task, struct text name)
{
	set_name(task, &task->name, name);
}

void
task_rename_process(struct task *process, struct text name)
{
	set_name(process, &process->process_name, name);
}

void
task_place(struct task *task, struct task *process)
{
	if (task->is_pinned)
		return;
	task->process = process;
	if (task->sibling && !task->sibling->process && !task->sibling->is_pinned)
		task->sibling->process = process;
}

void
task_join(struct task *task, struct task *other)
{
	task->sibling = other->sibling ? other->sibling : other;
	if (task_process(other))
		task_place(task, task_process(other));
	else if (task->process)
		task_place(task, task->process);
}
