/* The begins and ends of a Spall file's threads, to whole slices. */
#ifndef FORMAT_SPALL_THREADS_H
#define FORMAT_SPALL_THREADS_H

#include "base/table.h"
#include "ev/ev.h"

/* A time that no stream can hold. A slice with such an edge is counted as damage. */
#define SPALL_BAD_TIME (EV_TIME_MAX + 1)

struct spall_threads {
	struct ev_sink *sink;
	struct table table;
	struct spall_thread *current;
	struct buf name, fields;
	uint64_t with_arguments;
};

struct spall_threads spall_threads_new(struct ev_sink *sink, struct diag *diag);

/* Gives out the slices that are left, with @open, and frees all. */
void spall_threads_finish(struct spall_threads *threads);

/* Picks the thread for the calls below. False without memory. */
MUST_USE bool spall_select(struct spall_threads *threads, uint32_t pid, uint32_t tid);

void spall_begin(struct spall_threads *threads, ev_time time, struct str name, struct str args);
void spall_end(struct spall_threads *threads, ev_time time);

/* `kind` is that of a P or a T. */
void spall_name(struct spall_threads *threads, enum ev_kind kind, struct str name);

#endif
