/* What ftrace can say of a slice of ev/scheduling.h. */
#ifndef FORMAT_PFTRACE_WRITE_SCHEDULING_SLICE_H
#define FORMAT_PFTRACE_WRITE_SCHEDULING_SLICE_H

#include "format/pftrace/write/texts.h"
#include "format/pftrace/write/tracks.h"

/* States are the bits of pf_bundle_switch(). */
enum { TASK_RUNNABLE = 0, TASK_SLEEPING = 1, TASK_PREEMPTED = 0x800 };

/* Numbers that a slice does not give are -1. */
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
    const struct ev *ev, struct pf_texts *texts, struct pf_scheduling_slice *slice);

/* The number of a CPU's own track, if Perfetto can hold it; else -1. */
int32_t pf_cpu_of_track(const struct ev *ev);

#endif
