/*
 * An entry in the history of an id either has no pid, and its subject is the task; or it is a note,
 * whose subject is a name or NULL. The history of a chosen process is when it began each program.
 */
#include "timeline/tasks.h"

/* Of the processes that the table chooses, which change apart from their first threads. */
#define PROCESS_SPACE UINT64_MAX

void
tasks_init(struct tasks *tasks, struct ev_sink *sink, struct diag *diag)
{
	tasks->sink = sink;
	tasks->all = table_new(sizeof(struct task), diag);
	tasks->names = table_new(1, diag);
	tasks->by_name = table_new(sizeof(struct task *), diag);
	tasks->key = buf_new(diag);
	tasks->version = 1;
}

void
tasks_free(struct tasks *tasks)
{
	TABLE_EACH (struct task, task, &tasks->all)
		BUFS_FREE(&task->name, &task->process_name, &task->history);
	table_free(&tasks->all);
	table_free(&tasks->names);
	table_free(&tasks->by_name);
	buf_free(&tasks->key);
}

/* `first` is NULL for the first with its id. */
static struct task *
add_task(struct tasks *tasks, struct str key, uint64_t tid, struct task *first)
{
	char track[sizeof EV_STATE_TRACK + 2 * NUMBER_SIZE];
	bool added;
	struct task *task = table_add(&tasks->all, key, &added);

	if (!task || !added)
		return task;

	char *end = put_uint(PUT(track, EV_STATE_TRACK), tid);
	if (first)
		end = put_uint(PUT(end, "/"), ++first->successors + 1ULL);
	task->tid = tid;
	task->index = (uint32_t)table_index(task);
	task->first = first ? first : task;
	task->name = task->process_name = task->history = buf_new(tasks->key.diag);
	task->state_track_len = (uint8_t)(end - track);
	memcpy(task->state_track, track, task->state_track_len);
	return task->first->current = task;
}

static struct task *
add_successor(struct tasks *tasks, struct task *first)
{
	uint32_t key[] = {first->index, first->successors};

	return add_task(tasks, STR_OF(key), first->tid, first);
}

struct task *
tasks_find_in(struct tasks *tasks, uint64_t space, uint64_t tid)
{
	uint64_t key[] = {space, tid};
	struct task *first = add_task(tasks, STR_OF(key), tid, NULL);

	if (!space)
		tasks->firsts[tid % COUNT_OF(tasks->firsts)] = first;
	return first ? first->current : NULL;
}

struct task *
tasks_reuse_id(struct tasks *tasks, struct task *task, int64_t time)
{
	struct buf *history = &task->first->history;
	struct task *next = add_successor(tasks, task->first);

	if (!history->len)
		history_add(history, (struct history_entry){0, NO_ID, NO_ID, task});
	history_add(history, (struct history_entry){(uint64_t)MAX(time, 0), NO_ID, NO_ID, next});
	tasks->version++;
	return next;
}

static void
set_name(struct task *task, struct buf *store, struct text name)
{
	if (name.len && !text_equal(name, text_in(store))) {
		text_keep(store, name);
		task->named = 0;
		task->name_number = 0;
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

static void
note(struct tasks *tasks, struct task *task, struct history_entry entry)
{
	if (task && entry.pid != NO_ID) {
		history_add_recent(&task->first->history, entry);
		tasks->version++;
	}
}

void
tasks_note_name(struct tasks *tasks, uint64_t time, uint32_t pid, uint32_t tid, struct text name)
{
	void *kept = table_add(&tasks->names, text_str(name), NULL);

	note(tasks, tasks_find(tasks, tid), (struct history_entry){time, pid, NO_ID, kept});
}

void
tasks_note_fork(struct tasks *tasks, uint64_t time, uint32_t pid, uint32_t tid, uint32_t parent_tid)
{
	note(tasks, tasks_find(tasks, tid), (struct history_entry){time, pid, parent_tid});
	if (pid == tid)
		tasks_note_exec(tasks, time, pid);
}

void
tasks_note_exec(struct tasks *tasks, uint64_t time, uint32_t pid)
{
	note(tasks, tasks_find_in(tasks, PROCESS_SPACE, pid), (struct history_entry){time, pid});
}

void
tasks_note_process(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct task *task = tasks_find(tasks, tid);

	if (task && !task->first->history.len)
		note(tasks, task, (struct history_entry){0, pid, NO_ID});
}

/* NULL if the id has no history. */
static const struct history_entry *
entry_at(struct tasks *tasks, uint64_t tid, uint64_t time, struct range *valid)
{
	const struct task *task = tasks_find(tasks, tid);
	const struct buf *history = task ? &task->first->history : NULL;
	const struct history_entry *entry = history_at(history, time, valid);

	return entry || !history ? entry : BUF_ITEMS(history, struct history_entry);
}

static struct text
noted_name(struct tasks *tasks, const struct history_entry *entry)
{
	for (int i = 0; entry && entry->pid != NO_ID && i < HISTORY_ANCESTORS; i++) {
		if (entry->subject)
			return text_trusted(table_key(&tasks->names, entry->subject));
		entry = entry->parent == NO_ID
		    ? NULL
		    : entry_at(tasks, entry->parent, entry->time, &RANGE_ALL);
	}
	return TEXT("");
}

/* Under which a task is kept while another has its id. */
static struct str
key_of(struct tasks *tasks, const struct task *task, const struct task *process, struct text name)
{
	const void *key[] = {task->first, process};

	tasks->key.len = 0;
	BUF_PUSH(&tasks->key, key);
	text_add(&tasks->key, name);
	return buf_str(&tasks->key);
}

static struct task *
claim(struct task *task, struct task *process)
{
	if (task && !task->is_chosen) {
		task->is_chosen = true;
		task->named_in = task->process = process;
		task->used = 0;
	}
	return task;
}

/* Which task has the id of the current one, given its process and name. The caller renames it. */
static struct task *
choose(struct tasks *tasks, struct task *task, struct task *process, struct text name)
{
	if (!claim(task, process) ||
	    (task->process == process && (!name.len || text_equal(name, text_in(&task->name)))))
		return task;

	struct task **kept = table_find(&tasks->by_name, key_of(tasks, task, process, name));
	struct task *earlier = kept && text_equal(name, text_in(&(*kept)->name)) ? *kept : NULL;
	if (!earlier && task->process == process &&
	    !(task->used & TASK_OWN_TRACK && task->name.len))
		return task;
	kept = table_add(
	    &tasks->by_name, key_of(tasks, task, task->process, text_in(&task->name)), NULL);
	if (kept)
		*kept = task;
	return earlier ? task->first->current = earlier
		       : claim(add_successor(tasks, task->first), process);
}

/* The last name in a stream wins, so an older one is not given after a newer. */
static void
give_name(struct tasks *tasks, struct task *task, enum task_part part, struct ev ev, uint64_t since)
{
	if (!ev.name.len || since < task->named_since)
		return;
	task->named_since = since;
	if (part == TASK_AS_PROCESS)
		task_rename_process(task, ev.name);
	if (!(task->named & part))
		ev_put(tasks->sink, &ev);
	task->named |= (uint8_t)part;
}

/* `program` is the name that the process had when it began that, and `name` the one to show. */
static struct task *
choose_process(struct tasks *tasks, struct task *process, uint64_t tid, struct text program,
    struct text name, uint64_t since)
{
	if (!(process = choose(tasks, process, NULL, program)))
		return NULL;
	if (program.len)
		text_keep(&process->name, program);
	process->has_threads |= tid != process->tid;
	give_name(tasks, process, TASK_AS_PROCESS,
	    ev_new(EV_PROCESS_NAME, task_id(process), TEXT(""), name), since);
	return process;
}

static struct task *
choose_thread(
    struct tasks *tasks, uint64_t tid, struct task *process, struct text name, uint64_t since)
{
	struct task *task = choose(tasks, tasks_find(tasks, tid), process, name);

	if (task) {
		task_rename(task, name);
		give_name(tasks, task, TASK_OWN_TRACK,
		    ev_new(EV_TRACK_NAME, task_id(process), task_id(task), name), since);
	}
	return task;
}

void
tasks_look_up(struct tasks *tasks, uint64_t tid, uint64_t time, struct task_answer *answer)
{
	*answer = (struct task_answer){NULL, tid, tasks->version, RANGE_ALL};

	const struct history_entry *entry = entry_at(tasks, tid, time, &answer->times);
	if (!entry || entry->pid == NO_ID) {
		answer->task = entry ? entry->subject : tasks_find(tasks, tid);
		return;
	}

	struct task *process = tasks_find_in(tasks, PROCESS_SPACE, entry->pid);
	const struct history_entry *start =
	    history_at(process ? &process->first->history : NULL, time, &answer->times);
	const struct history_entry *leader = entry_at(tasks, entry->pid, time, &answer->times);
	struct text program =
	    noted_name(tasks, entry_at(tasks, entry->pid, start ? start->time : 0, &RANGE_ALL));

	process = choose_process(
	    tasks, process, tid, program, noted_name(tasks, leader), leader ? leader->time : 0);
	answer->task = choose_thread(tasks, tid, process, noted_name(tasks, entry), entry->time);
}

struct task *
tasks_find_named(struct tasks *tasks, uint32_t pid, uint64_t tid, struct text name)
{
	struct task *task = tasks_find(tasks, tid);

	if (!task ||
	    (task->is_chosen && (task->process ? task->process->tid : NO_ID) == pid &&
		text_equal(name, text_in(&task->name))))
		return task;

	struct task *process = pid == NO_ID ? NULL : tasks_find_in(tasks, PROCESS_SPACE, pid);
	struct text shown = tid == pid ? name : TEXT("");
	/* Nothing marks an exec here. It is what renames a process of one thread. */
	if (process)
		process = choose_process(
		    tasks, process, tid, process->has_threads ? TEXT("") : shown, shown, 0);
	return choose_thread(tasks, tid, process, name, 0);
}
