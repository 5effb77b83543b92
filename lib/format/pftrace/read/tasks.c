#include "format/pftrace/read/tasks.h"

#include <stdlib.h>

#include "ev/fields.h"
#include "store/ev_sorter.h"

/* An Android uid is a user's number times this, plus the app's id. */
#define UIDS_PER_USER 100000

struct known {
	const struct ev_track *place;
	bool is_described;
	uint64_t uuid;
	int64_t described_start;
	struct pf_task_news tree; /* the latest from a process tree */
	struct buf facts[2]; /* from descriptors, and from trees */
};

struct pf_tasks
pf_tasks_new(struct pf_places *places, const struct pf_ftrace *ftrace, struct diag *diag)
{
	return (struct pf_tasks){PF_NO_TIME, places, ftrace, NULL,
	    table_new(sizeof(struct known), diag), table_new(sizeof(int32_t), diag),
	    table_new(sizeof(struct buf), diag), buf_new(diag), buf_new(diag)};
}

void
pf_tasks_free(struct pf_tasks *tasks)
{
	TABLE_EACH (struct known, known, &tasks->known)
		BUFS_FREE(&known->facts[0], &known->facts[1]);
	if (tasks->reused)
		tasks_free(tasks->reused);
	free(tasks->reused);
	table_free(&tasks->known);
	table_free(&tasks->outer_ids);
	table_free_bufs(&tasks->packages);
	BUFS_FREE(&tasks->label, &tasks->fields);
}

void
pf_tasks_add_namespace(struct pf_tasks *tasks, int32_t pid, int32_t inner_id, int32_t outer_id)
{
	int64_t key[] = {pid, inner_id};
	int32_t *outer = table_add(&tasks->outer_ids, STR_OF(key), NULL);

	if (outer)
		*outer = outer_id;
}

static int64_t
outer_id(const struct pf_tasks *tasks, int32_t trusted_pid, int64_t id)
{
	int64_t key[] = {trusted_pid, id};
	const int32_t *outer = trusted_pid ? table_find(&tasks->outer_ids, STR_OF(key)) : NULL;

	return outer ? *outer : id;
}

void
pf_tasks_add_package(struct pf_tasks *tasks, uint64_t uid, struct text name)
{
	uint64_t app = uid % UIDS_PER_USER;
	bool added;
	struct buf *package = table_add(&tasks->packages, STR_OF(app), &added);

	if (added) {
		*package = buf_new(tasks->label.diag);
		text_keep(package, name);
	} else if (package && !text_equal(text_in(package), name)) {
		package->len = 0;
	}
}

/*
 * The task that has an id now, by descriptors and trees. A thread's id counts within its process,
 * and a negative id apart from the others.
 */
static struct task *
holder_of(struct pf_tasks *tasks, const struct ev_process *within, int64_t id)
{
	return tasks_find_in(tasks->reused, 2 * (within ? within->index + 1 : 0) + (id < 0),
	    id < 0 ? 0 - (uint64_t)id : (uint64_t)id);
}

/* `within` is NULL for a process. */
static struct ev_track *
place_of_id(struct pf_tasks *tasks, const struct ev_process *within, int64_t id)
{
	struct ev_digits digits;
	struct text label = ev_signed_id(&digits, id);

	if (tasks->reused) {
		text_keep(&tasks->label, id < 0 ? TEXT("-") : TEXT(""));
		text_add(&tasks->label, task_id(holder_of(tasks, within, id)));
		label = text_in(&tasks->label);
	}
	return within ? ev_tracks_add(&tasks->places->named, within->id, label, 0)
		      : ev_tracks_add(&tasks->places->named, label, TEXT(""), 0);
}

/* Makes a place for the next task with the id of this one. */
static struct ev_track *
reuse_id(struct pf_tasks *tasks, const struct ev_track *place)
{
	const struct ev_process *within = place->id.len ? place->process : NULL;
	struct str label = text_str(place->id.len ? place->id : place->process->id);
	const char *slash = memchr(label.ptr, '/', label.len);
	int64_t id;

	if (!tasks->reused && (tasks->reused = allocate(tasks->label.diag, sizeof *tasks->reused)))
		tasks_init(tasks->reused, NULL, tasks->label.diag);
	if (!tasks->reused || !parse_int(slash ? str_between(label.ptr, slash) : label, &id))
		return NULL;

	struct task *task = holder_of(tasks, within, id);
	return task && tasks_reuse_id(tasks->reused, task, tasks->now)
	    ? place_of_id(tasks, within, id)
	    : NULL;
}

/* The place by the kernel's events, of a task whose id was reused, or else NULL. */
static struct ev_track *
place_by_kernel(struct pf_tasks *tasks, const struct ev_process *within, int64_t id)
{
	struct text process;
	struct text track;
	uint64_t number;

	if (!pf_ftrace_locate(tasks->ftrace, id, tasks->now, &process, &track))
		return NULL;
	if (within)
		return text_equal(process, within->id) && !ev_is_id(track, &number)
		    ? ev_tracks_add(&tasks->places->named, process, track, 0)
		    : NULL;
	return !ev_is_id(process, &number) && parse_uint(str_digits(text_str(process)), &number) &&
		number == (uint64_t)id
	    ? ev_tracks_add(&tasks->places->named, process, TEXT(""), 0)
	    : NULL;
}

static struct ev_track *
process_place(struct pf_tasks *tasks, int32_t pid)
{
	struct ev_track *place = place_by_kernel(tasks, NULL, pid);

	return place ? place : place_of_id(tasks, NULL, pid);
}

struct ev_track *
pf_place_in_process(struct pf_tasks *tasks, int32_t pid, struct text label)
{
	struct ev_track *process = process_place(tasks, pid);

	return process && label.len
	    ? ev_tracks_add(&tasks->places->named, process->process->id, label, 0)
	    : process;
}

static struct ev_track *
thread_in(struct pf_tasks *tasks, const struct ev_track *process, int64_t tid)
{
	struct ev_track *place = process ? place_by_kernel(tasks, process->process, tid) : NULL;

	return place || !process ? place : place_of_id(tasks, process->process, tid);
}

struct ev_track *
pf_thread_place(struct pf_tasks *tasks, int32_t pid, int64_t tid)
{
	return thread_in(tasks, process_place(tasks, pid), tid);
}

static struct known *
known_of(struct pf_tasks *tasks, const struct ev_track *place)
{
	struct known *known = place ? table_add(&tasks->known, STR_OF(place->index), NULL) : NULL;

	if (known) {
		known->place = place;
		known->facts[0].diag = known->facts[1].diag = tasks->label.diag;
	}
	return known;
}

struct ev_track *
pf_task_described(
    struct pf_tasks *tasks, const struct pf_task_ids *ids, struct ev_track *process, uint64_t uuid)
{
	struct ev_track *place = process;

	if (!place)
		place = process_place(tasks, (int32_t)outer_id(tasks, ids->trusted_pid, ids->pid));
	if (ids->kind == TASK_THREAD)
		place = thread_in(tasks, place, outer_id(tasks, ids->trusted_pid, ids->tid));

	struct known *known = known_of(tasks, place);
	if (known && known->is_described && known->uuid != uuid &&
	    !(ids->start && ids->start == known->described_start))
		known = known_of(tasks, place = reuse_id(tasks, place));
	if (known) {
		known->is_described = true;
		known->uuid = uuid;
		known->described_start = ids->start;
	}
	return place;
}

/* A process may get a new parent, or a new name, but hardly both between two looks at it. */
static bool
is_another_process(const struct known *known, const struct pf_task_news *news, struct text name)
{
	const struct pf_task_news *old = &known->tree;

	if (old->start && news->start)
		return old->start != news->start;
	return old->has_ppid && news->has_ppid && old->ppid != news->ppid &&
	    !text_equal(name, known->place->process->naming.name);
}

void
pf_task_learn(struct pf_tasks *tasks, struct ev_track *place, const struct pf_task_news *news,
    struct text name, struct text facts)
{
	if (place && news->is_of_process)
		place = ev_tracks_add(&tasks->places->named, place->process->id, TEXT(""), 0);

	struct known *known = facts.len ? known_of(tasks, place) : NULL;
	if (known && news->is_from_tree && is_another_process(known, news, name))
		known = known_of(tasks, place = reuse_id(tasks, place));
	if (known && news->is_from_tree)
		known->tree = *news;
	if (known)
		text_keep(&known->facts[news->is_from_tree], facts);
	pf_place_name(tasks->places, place, name, news->rank);
	if (news->has_sort)
		pf_place_sort(place, news->sort);
}

void
pf_tasks_give_facts(struct pf_tasks *tasks, struct sorter *events)
{
	TABLE_EACH (const struct known, known, &tasks->known) {
		uint64_t app = (uint32_t)known->tree.uid % UIDS_PER_USER;
		const struct buf *package =
		    known->tree.has_uid ? table_find(&tasks->packages, STR_OF(app)) : NULL;
		struct ev fact =
		    ev_new(EV_FACT, known->place->process->id, TEXT(""), TEXT("process"));

		text_keep(&tasks->fields, text_in(&known->facts[0]));
		text_add(&tasks->fields, text_in(&known->facts[1]));
		if (package && package->len)
			ev_add_text(&tasks->fields, TEXT("package"), text_in(package));
		fact.fields = text_in(&tasks->fields);
		if (fact.fields.len)
			sorter_add_ev(events, &fact, 0);
	}
}
