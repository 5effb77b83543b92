/* What descriptors and process trees say of tasks, as the second pass goes through time. */
#ifndef FORMAT_PFTRACE_READ_TASKS_H
#define FORMAT_PFTRACE_READ_TASKS_H

#include "format/pftrace/ftrace/ftrace.h"
#include "format/pftrace/read/places.h"
#include "timeline/tasks.h"

enum pf_task_kind { TASK_NONE, TASK_PROCESS, TASK_THREAD };

/* As a track's descriptor gives them, perhaps from inside a pid namespace. */
struct pf_task_ids {
	enum pf_task_kind kind;
	int32_t pid, trusted_pid;
	int64_t tid;
	int64_t start; /* of a process; 0 if not given */
};

/* What one packet says of a process or a thread, beside its name and its facts. */
struct pf_task_news {
	int64_t start; /* 0 if not given */
	int32_t ppid, uid, sort;
	enum pf_name_rank rank;
	bool has_ppid, has_uid, has_sort;
	bool is_of_process; /* though the record is on one of its threads */
	bool is_from_tree;
};

struct pf_tasks {
	int64_t now;
	struct pf_places *places;
	const struct pf_ftrace *ftrace; /* which sees tasks start and exit */
	struct tasks *reused; /* as the other packets see them; NULL until they reuse an id */
	struct table known; /* what was said of a place */
	struct table outer_ids; /* by the outer pid and an id inside its namespace */
	struct table packages; /* bufs, by app id; empty where several share one */
	struct buf label, fields;
};

struct pf_tasks pf_tasks_new(
    struct pf_places *places, const struct pf_ftrace *ftrace, struct diag *diag);
void pf_tasks_free(struct pf_tasks *tasks);

/* For the first pass. */
void pf_tasks_add_namespace(
    struct pf_tasks *tasks, int32_t pid, int32_t inner_id, int32_t outer_id);
void pf_tasks_add_package(struct pf_tasks *tasks, uint64_t uid, struct text name);

/* These return NULL without memory. An empty label is the process itself. */
MUST_USE struct ev_track *pf_place_in_process(
    struct pf_tasks *tasks, int32_t pid, struct text label);
MUST_USE struct ev_track *pf_thread_place(struct pf_tasks *tasks, int32_t pid, int64_t tid);

/* A second uuid for one id is a new task. `process` is that of a thread, or NULL to look it up. */
MUST_USE struct ev_track *pf_task_described(
    struct pf_tasks *tasks, const struct pf_task_ids *ids, struct ev_track *process, uint64_t uuid);

/* Takes in news of the task at a place, which may be NULL. */
void pf_task_learn(struct pf_tasks *tasks, struct ev_track *place, const struct pf_task_news *news,
    struct text name, struct text facts);

/* Adds a fact for each process of which more than the name is known. */
void pf_tasks_give_facts(struct pf_tasks *tasks, struct sorter *events);

#endif
