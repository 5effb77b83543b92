/* What the reading of bundles, in file order, keeps for their replay, in time order. */
#ifndef FORMAT_PFTRACE_FTRACE_READER_H
#define FORMAT_PFTRACE_FTRACE_READER_H

#include "format/pftrace/ftrace/ftrace.h"
#include "format/pftrace/ftrace/types.h"
#include "proto/wire.h"

/*
 * A run is this head, and then entries of one form from one CPU, in time order. Runs are sorted by
 * their first times, so the events themselves need only be merged.
 */
struct run_head {
	uint64_t serial; /* for ties. A loss has 0, and so comes first */
	uint16_t cpu;
	uint8_t form;
} __attribute__((packed));

enum run_form { RUN_LOSS, RUN_SWITCHES, RUN_WAKINGS, RUN_EVENTS };

/* Every entry starts with its time, which is all that a loss has. */
struct compact_entry {
	int64_t time;
	uint32_t tid, name; /* an index in `names` */
	int16_t priority;
	uint16_t detail;
} __attribute__((packed));

/*
 * Any other event is its time; its tid, its number and the lengths of its message and its symbol,
 * as varints; and then those two.
 */
#define EVENT_HEAD_SIZE (sizeof(int64_t) + 4 * (size_t)WIRE_VARINT_SIZE)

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
	size_t budget;
	struct pf_event_types types;
	struct sorter *runs, *listed;
	uint64_t run_count;
	struct table names; /* of threads, as texts */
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
