/*
 * Scheduling slices as the switches and wakings from which Perfetto makes the same slices again.
 *
 * Only a switch can put a thread to sleep. So one that is asleep when a window opens is first run
 * for no time.
 */
#ifndef FORMAT_PFTRACE_WRITE_SWITCHES_H
#define FORMAT_PFTRACE_WRITE_SWITCHES_H

#include "format/pftrace/write/bundle.h"
#include "format/pftrace/write/tracks.h"

/* States are the bits of pf_bundle_switch(). */
enum { TASK_RUNNABLE = 0, TASK_SLEEPING = 1, TASK_PREEMPTED = 0x800 };

/* What ftrace can say of a slice of ev/scheduling.h. Numbers that it does not give are -1. */
struct pf_scheduling_slice {
	struct pf_task_id thread; /* of generation 0 on a CPU's track, which does not say */
	int32_t pid, cpu, priority, waker;
	int64_t latency;
	int32_t state; /* if it is running, the state that it goes on to */
	uint32_t blocked_symbol; /* an iid, or 0 */
	bool is_running, is_unfinished, has_blocked_reason, waits_for_io;
};

/* False if the event is no such slice, or has an id, a CPU or a state that ftrace cannot hold. */
MUST_USE bool pf_read_scheduling_slice(
    const struct ev *ev, struct pf_writer *writer, struct pf_scheduling_slice *slice);

/* The number of a CPU's own track, if Perfetto can hold it; else -1. */
int32_t pf_cpu_of_track(const struct ev *ev);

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
