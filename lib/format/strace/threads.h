/*
 * The threads of a log: whose a line is, and the track and the names that its events get.
 *
 * A child may run before its parent's clone() has returned its id, and on standard error the first
 * thread has no id until there is a second. The events of such a thread wait until it is placed.
 */
#ifndef FORMAT_STRACE_THREADS_H
#define FORMAT_STRACE_THREADS_H

#include "ev/block.h"
#include "format/strace/line.h"
#include "timeline/tasks.h"

/* A call that cannot be given yet. */
struct held_call {
	enum {
		HELD_NONE,
		HELD_UNFINISHED,
		HELD_UNMEASURED, /* it is over, and the thread's next line tells more of its length
				  */
	} state;
	ev_time start;
	struct buf name, arguments, result;
	unsigned roles;
};

struct thread {
	uint32_t tid; /* 0 until it is known */
	struct task *task; /* NULL until it is placed */
	struct ev_block waiting;
	struct buf name, comm; /* the second is the last that -Y gave */
	bool is_named; /* to the sink */
	bool is_early; /* it had a line while a clone was unfinished */
	bool has_line, has_ended;
	bool is_leaving; /* it has called exit, and with -qq no line will say that it ended */

	ev_time end; /* of its last event */
	struct held_call call;
};

struct threads {
	struct ev_sink *sink;
	struct diag *diag;
	struct tasks tasks;
	struct table living; /* by id, but for `first` */
	struct thread first; /* of a log that starts with no ids */
	struct thread *last; /* that had a line, or NULL */
	struct thread *recent[256]; /* a cache, by the low bits of their ids */
	struct buf early; /* pointers to such threads */
	size_t waiting_size;
	uint64_t count; /* of those that have had a line */

	/* The caller keeps these two. */
	size_t clones; /* that are unfinished */
	struct task *cloning; /* the process of the last of those, if it makes a thread */

	struct task *attached; /* a process whose threads strace has attached, or NULL */
	bool follows; /* children are traced too */
	bool has_child, last_had_id;
};

/* *threads must be zeroed. `tid` is that of lines with no id, or 0. */
void threads_init(struct threads *threads, uint32_t tid, struct ev_sink *sink, struct diag *diag);

/* Gives the events that still wait. */
void threads_close(struct threads *threads);

MUST_USE struct thread *threads_switch(struct threads *threads, const struct strace_line *line);

/* NULL without memory. A thread lasts until threads_end(). */
MUST_USE static inline struct thread *
threads_of_line(struct threads *threads, const struct strace_line *line)
{
	struct thread *last = threads->last;

	return last && line->tid == (threads->last_had_id ? last->tid : 0)
	    ? last
	    : threads_switch(threads, line);
}

/* NULL if none has the id. */
struct thread *threads_find(struct threads *threads, uint32_t tid);

/* Whether a thread may be waiting for another that is traced too. */
static inline bool
threads_are_several(const struct threads *threads)
{
	return threads->follows && (threads->has_child || threads->count > 1);
}

void threads_attach(struct threads *threads, struct strace_message message);

/* Says what a thread's own id is, in case that is not known. */
void threads_identify(struct threads *threads, struct thread *thread, uint32_t tid);

/* For a clone that has returned. */
void threads_add_child(
    struct threads *threads, struct thread *parent, uint32_t tid, bool shares_process);

/* Places those whose parents will not be known, if no clone is unfinished, or too much waits. */
void threads_settle(struct threads *threads);

void threads_end(struct threads *threads, struct thread *thread);

void thread_rename(struct thread *thread, struct str name);

/* Gives the event its process and track. */
void threads_put(struct threads *threads, struct thread *thread, struct ev *ev);

#endif
