/* Goroutines as the threads of ev/scheduling.h, with procs as their CPUs. */
#ifndef FORMAT_GOTRACE_GOROUTINES_H
#define FORMAT_GOTRACE_GOROUTINES_H

#include "format/gotrace/runtime.h"

/* A trace has no pid, so the process has this id, as it would that of its first thread. */
#define MAIN_GOROUTINE 1

/* A state that begins now. */
struct go_change {
	enum go_status status;
	uint64_t reason, stack; /* ids, or 0 */
	bool is_wakeup;
	const struct goroutine *waker; /* NULL for a timer, the network or the kernel */
};

/* NULL if it is not known. */
static inline struct goroutine *
goroutine_find(struct go_runtime *runtime, uint64_t id)
{
	struct goroutine **recent = &runtime->recent[id % COUNT_OF(runtime->recent)];

	if (!id)
		return NULL;
	if (!*recent || (*recent)->id != id)
		*recent = table_find(&runtime->goroutines, STR_OF(id));
	return *recent;
}

/*
 * One with no status, in place of any that has the id. `stack` is that of its function, or 0 if it
 * is not new. NULL for the id 0, and without memory.
 */
struct goroutine *goroutine_add(struct go_runtime *runtime, uint64_t id, uint64_t stack);

/* Names it after the root of one of its stacks, unless it has a name. */
void goroutine_name(struct go_runtime *runtime, struct goroutine *goroutine, uint64_t stack);

/* For one with no status: it has had this one since before the start. */
void goroutine_discover(
    struct go_runtime *runtime, struct goroutine *goroutine, const struct go_change *found);

void goroutine_change(
    struct go_runtime *runtime, struct goroutine *goroutine, const struct go_change *change);

/* Some of its events are missing. Leaves open its state and its spans, and takes its status. */
void goroutine_lose(struct go_runtime *runtime, struct goroutine *goroutine);

/* It is gone after either of these. The second loses it first. */
void goroutine_exit(struct go_runtime *runtime, struct goroutine *goroutine);
void goroutine_forget(struct go_runtime *runtime, struct goroutine *goroutine);

/* Its id, if that is not the id of its track; or else 0. */
static inline uint64_t
goroutine_own_id(const struct goroutine *goroutine)
{
	return goroutine && goroutine->id != goroutine->task->tid ? goroutine->id : 0;
}

#endif
