/* What Go's runtime is doing at a moment of the trace: its goroutines, procs and collector. */
#ifndef FORMAT_GOTRACE_RUNTIME_H
#define FORMAT_GOTRACE_RUNTIME_H

#include "ev/sample.h"
#include "format/gotrace/layout.h"
#include "format/gotrace/tables.h"
#include "kernel/scheduling.h"

#define GO_MOST_PROCS 4096

/* A region, or some of the collector's work, that has begun. */
struct go_span {
	struct text name; /* its `ptr` is NULL if there is none */
	struct text track; /* of the process, if there is no task */
	struct task *task;
	int64_t start;
	uint64_t ticket;
	uint64_t goroutine, user_task; /* for its arguments, or 0 */
	bool is_region, lacks_start;
};

/* It is forgotten when it exits. */
struct goroutine {
	uint64_t id;
	uint64_t generation, turn; /* the turns of its starts and wakeups count from each status */
	enum go_status status;
	uint16_t proc; /* that it runs on or last did, or NO_CPU */
	bool is_named;
	bool is_older; /* than what was seen of it */
	struct task *task; /* its tracks */
	struct buf *spare_tasks; /* of its function, where its own goes when it exits; or NULL */

	/* The state that it was found in. That waits for its name, which says if it was idle. */
	enum go_status first_status;
	int64_t first_end; /* negative while it lasts */
	struct buf first_fields;

	struct buf regions; /* of spans, the innermost last */
	struct go_span assist, label;
};

struct go_proc {
	uint64_t generation, turn;
	enum go_proc_status status;
	struct go_span sweep;
};

/* Each generation tells anew what a thread has. */
struct go_thread {
	uint64_t id;
	uint64_t goroutine; /* or 0 */
	uint16_t proc; /* or NO_CPU */
};

struct go_runtime {
	struct ev_sink *sink;
	struct diag *diag;
	struct go_tables *tables;
	bool keeps_all, gives_stacks;
	uint64_t with_arguments, idle_waits, allocations, borrowers; /* counts */

	uint64_t generation; /* 0 before the first, and after events were lost */
	int64_t start, now;
	bool has_gaps; /* in this generation, from this time on: */
	int64_t gaps_start;

	struct table goroutines;
	struct goroutine *recent[1024]; /* by the low bits of their ids */
	struct table spare_tasks; /* by function: bufs of the indexes of tasks that are free */
	struct buf procs;
	struct go_span cycle, pause;
	uint64_t cycle_turn;

	struct tasks tasks;
	struct task *process;
	struct task_output out;
	struct scheduling scheduling;
	struct ev_stack stack;
	struct buf fields, text;
};

/* NULL with the run failed. */
MUST_USE struct go_runtime *go_runtime_open(
    struct go_tables *tables, bool keeps_all, struct ev_sink *sink, struct diag *diag);

/* Leaves open all that is under way, and forgets it. */
void go_runtime_forget(struct go_runtime *runtime);

/* Gives the sink all the events, and frees the runtime. */
void go_runtime_close(struct go_runtime *runtime);

/* Events may be missing from now to the generation's end. The second also counts damage. */
void go_expect_gaps(struct go_runtime *runtime);
COLD void go_report_gap(struct go_runtime *runtime);

/* NULL for an id past the limit, and without memory. It lasts until the next call. */
static inline struct go_proc *
go_proc(struct go_runtime *runtime, uint64_t id)
{
	return id < GO_MOST_PROCS ? BUF_SLOT(&runtime->procs, struct go_proc, (size_t)id) : NULL;
}

/* Up to when it is sure that what has no end yet went on. */
static inline int64_t
go_sure_until(const struct go_runtime *runtime)
{
	return runtime->has_gaps ? runtime->gaps_start : runtime->now;
}

static inline bool
go_wants_arguments(struct go_runtime *runtime)
{
	return !ev_may_omit_arguments(&runtime->sink->needs, &runtime->with_arguments);
}

#endif
