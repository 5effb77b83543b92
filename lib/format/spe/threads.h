/* The process and the name of each thread, over time. */
#ifndef FORMAT_SPE_THREADS_H
#define FORMAT_SPE_THREADS_H

#include "ev/ev.h"
#include "format/spe/history.h"

struct spe_thread {
	uint32_t pid, tid; /* the pid may be SPE_NONE */
	struct text process, track;
};

struct spe_threads {
	struct ev_sink *sink;
	struct table histories, names, shown;
	struct buf scratch;

	/* The last answer. */
	struct spe_thread thread;
	struct spe_range valid;
	struct ev_digits pid_digits, tid_digits;
};

void spe_threads_init(struct spe_threads *threads, struct ev_sink *sink, struct diag *diag);
void spe_threads_free(struct spe_threads *threads);

void spe_threads_name(
    struct spe_threads *threads, uint64_t time, uint32_t pid, uint32_t tid, struct str name);
void spe_threads_fork(
    struct spe_threads *threads, uint64_t time, uint32_t pid, uint32_t tid, uint32_t parent_tid);

/* Gives a thread its process, unless it has one. */
void spe_threads_notice(struct spe_threads *threads, uint32_t pid, uint32_t tid);

void spe_threads_look_up(struct spe_threads *threads, uint32_t tid, uint64_t time);

/* Lasts until the next call. Names that the sink has not had yet go to it as P and T. */
static inline const struct spe_thread *
spe_threads_find(struct spe_threads *threads, uint32_t tid, uint64_t time)
{
	if (threads->thread.tid != tid || !spe_in_range(threads->valid, time))
		spe_threads_look_up(threads, tid, time);
	return &threads->thread;
}

#endif
