/*
 * Scheduling slices as the switches and wakings from which Perfetto makes the same slices again.
 *
 * Only a switch can put a thread to sleep. So one that is asleep when a window opens is first run
 * for no time.
 */
#ifndef FORMAT_PFTRACE_WRITE_SWITCHES_H
#define FORMAT_PFTRACE_WRITE_SWITCHES_H

#include "format/pftrace/write/bundle.h"
#include "format/pftrace/write/scheduling_slice.h"

struct pf_switches {
	struct pf_writer *writer;
	struct table threads; /* by tid */
	struct buf cpus;
	struct buf batch; /* the slices that start at `now`, which are written together */
	uint64_t now, first_start, latest_end;
};

struct pf_switches pf_switches_new(struct pf_writer *writer);

/* Writes what is left, and frees all. */
void pf_switches_finish(struct pf_switches *switches);

/* Slices and counters come in order of time. `name` is the thread's, or empty. */
void pf_switches_add(struct pf_switches *switches, const struct pf_scheduling_slice *slice,
    struct str name, uint64_t start, uint64_t end);
void pf_switches_add_counter(struct pf_switches *switches, uint64_t time, uint32_t cpu,
    enum pf_cpu_counter counter, uint32_t value);

#endif
