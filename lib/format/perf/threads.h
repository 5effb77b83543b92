/* The process and the name of each thread, over time. */
#ifndef FORMAT_PERF_THREADS_H
#define FORMAT_PERF_THREADS_H

#include "ev/ev.h"
#include "format/perf/history.h"
#include "format/perf/labels.h"

struct perf_thread {
	uint32_t pid, tid; /* the pid may be PERF_NONE */
	struct text process, track, name; /* the name may be empty */
	struct perf_label *process_label, *track_label; /* NULL for what is a plain id, or none */

	/* For how long this answer holds. */
	uint64_t version;
	struct perf_range times;
	struct ev_digits tid_digits;
};

struct perf_threads {
	struct ev_sink *sink;
	struct table histories, names;
	struct table programs; /* histories of when each process began, or began a program */
	struct perf_labels processes, tracks;
	struct buf scratch;
	uint64_t version; /* grows with each change */
	struct perf_thread recent[256]; /* answers, by tid */
};

void perf_threads_init(struct perf_threads *threads, struct ev_sink *sink, struct diag *diag);
void perf_threads_free(struct perf_threads *threads);

void perf_threads_name(
    struct perf_threads *threads, uint64_t time, uint32_t pid, uint32_t tid, struct str name);
void perf_threads_fork(
    struct perf_threads *threads, uint64_t time, uint32_t pid, uint32_t tid, uint32_t parent_tid);
void perf_threads_exec(struct perf_threads *threads, uint64_t time, uint32_t pid);

/* Gives a thread its process, unless it has one. */
void perf_threads_notice(struct perf_threads *threads, uint32_t pid, uint32_t tid);

void perf_threads_look_up(
    struct perf_threads *threads, uint32_t tid, uint64_t time, struct perf_thread *thread);

/* Lasts until the next call. Names that the sink has not had yet go to it as P and T. */
static inline const struct perf_thread *
perf_threads_find(struct perf_threads *threads, uint32_t tid, uint64_t time)
{
	struct perf_thread *thread = &threads->recent[tid % COUNT_OF(threads->recent)];

	if (thread->version != threads->version || thread->tid != tid ||
	    !perf_in_range(thread->times, time))
		perf_threads_look_up(threads, tid, time, thread);
	return thread;
}

/*
 * The same for an input that names the thread on every line, and so needs none of the calls above.
 * The pid may be PERF_NONE, and the name empty.
 */
const struct perf_thread *perf_threads_find_named(
    struct perf_threads *threads, uint32_t pid, uint32_t tid, struct text name);

/* Says that a thread has a sample under this name, which a later name must not take over. */
static inline void
perf_thread_is_sampled(const struct perf_thread *thread)
{
	if (thread->process_label)
		thread->process_label->is_sampled = true;
	if (thread->track_label)
		thread->track_label->is_sampled = true;
}

#endif
