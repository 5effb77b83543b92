/* What the reading of bundles, in file order, keeps for their replay, in time order. */
#ifndef FORMAT_PFTRACE_FTRACE_READER_H
#define FORMAT_PFTRACE_FTRACE_READER_H

#include "base/interner.h"
#include "format/pftrace/ftrace/ftrace.h"
#include "format/pftrace/ftrace/merge.h"
#include "format/pftrace/ftrace/types.h"
#include "proto/wire.h"

/* One moment on ftrace's clock, and on the clock since boot. */
struct clock_pair {
	int64_t ftrace, boot;
};

/* Of a process if its tid is 0. The name follows. */
struct listed_task {
	uint32_t pid, tid;
};

struct pf_ftrace {
	struct diag *diag;
	struct pf_clocks *clocks;
	struct pf_event_types types;
	struct queue runs;
	struct sorter *listed;
	uint64_t run_count;
	struct interner names; /* of threads. The first is empty */
	struct buf kernel;

	uint64_t clock; /* a FtraceClock */
	struct buf clock_pairs;

	int64_t earliest;
	bool saw_loss;
	struct buf losses; /* for each CPU, whether one waits for an event to give it a time */
	uint64_t lost_before, lost_after; /* by the kernel's own count */

	/* Of the bundle in hand. */
	struct buf run, bundle_names, scratch;

	struct ftrace_model *model; /* NULL until it is settled, and if it has no events */
	struct task_output *out;
};

#endif
