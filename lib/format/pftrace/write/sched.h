/*
 * Scheduling slices as the switches and wakings from which Perfetto makes the same slices again.
 *
 * Only a switch can put a thread to sleep. So one that is asleep when a window opens is first run
 * for no time.
 */
#ifndef FORMAT_PFTRACE_WRITE_SCHED_H
#define FORMAT_PFTRACE_WRITE_SCHED_H

#include "format/pftrace/write/bundle.h"
#include "format/pftrace/write/sched_slice.h"

struct pf_sched {
	struct pf_writer *writer;
	struct table threads; /* by tid */
	struct buf cpus;
	struct buf batch; /* the slices that start at `now`, which are written together */
	uint64_t now, first_start, latest_end;
	struct buf message;
};

struct pf_sched pf_sched_new(struct pf_writer *writer);

/* Writes what is left, and frees all. */
void pf_sched_finish(struct pf_sched *sched);

/* Slices and counters come in order of time. `name` is the thread's, or empty. */
void pf_sched_add(struct pf_sched *sched, const struct pf_sched_slice *slice, struct str name,
    uint64_t start, uint64_t end);
void pf_sched_add_counter(struct pf_sched *sched, uint64_t time, uint32_t cpu,
    enum pf_cpu_counter counter, uint32_t value);

#endif
