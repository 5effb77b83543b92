/* Context switches and wakeups to slices: on a track for each CPU, and of each thread's states. */
#ifndef MODEL_SCHEDULER_H
#define MODEL_SCHEDULER_H

#include "base/table.h"
#include "ev/ev.h"

/* The idle thread's, whose half of a switch is passed over. */
#define FXT_IDLE_WEIGHT INT32_MIN

struct fxt_scheduler {
	struct ev_sink *sink;
	struct table threads;
	ev_time latest;
	struct buf track, name, fields;
};

/* One thread's part in a record. */
struct fxt_change {
	ev_time time;
	uint64_t cpu, tid;
	int64_t weight;
	struct text fields; /* more arguments, for the state that begins */
};

struct fxt_scheduler fxt_scheduler_new(struct ev_sink *sink, struct diag *diag);

/* Gives out what is still open, and frees the scheduler. */
void fxt_scheduler_finish(struct fxt_scheduler *scheduler);

void fxt_scheduler_place(struct fxt_scheduler *scheduler, uint64_t pid, uint64_t tid);
void fxt_scheduler_name(struct fxt_scheduler *scheduler, uint64_t tid, struct text name);

void fxt_switch_out(
    struct fxt_scheduler *scheduler, const struct fxt_change *change, uint64_t state);
void fxt_switch_in(struct fxt_scheduler *scheduler, const struct fxt_change *change);
void fxt_wake(struct fxt_scheduler *scheduler, const struct fxt_change *change);

#endif
