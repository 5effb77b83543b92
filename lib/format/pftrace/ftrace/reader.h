/* What the reading of bundles, in file order, keeps for their replay, in time order. */
#ifndef FORMAT_PFTRACE_FTRACE_READER_H
#define FORMAT_PFTRACE_FTRACE_READER_H

#include "base/interner.h"
#include "format/pftrace/ftrace/ftrace.h"
#include "format/pftrace/ftrace/merge.h"
#include "kernel/ftrace/ftrace.h"
#include "proto/wire.h"

#define PF_NUMBERED_EVENTS 640

/*
 * By the number of an event: its name, and then those of its fields from number 1 on, with blanks
 * between them. "-" marks one that is signed, and "_" a number that is not used.
 */
extern const char *const pf_event_layouts[PF_NUMBERED_EVENTS];

struct pf_event_type {
	bool is_described; /* if not, the trace may yet describe it */
	const struct ftrace_kind *kind; /* NULL if it has no meaning of its own */
	uint32_t symbol_field; /* that holds a kernel function, or 0 */
	uint64_t skipped;
	struct buf names; /* its own, and then its fields' */
	size_t name_len;
	struct buf fields; /* by number */
};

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
	bool keeps_all;
	struct table types;
	struct pf_event_type *numbered[PF_NUMBERED_EVENTS];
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

	/* Of the bundle or the event in hand. */
	struct buf run, bundle_names, scratch, fields;

	struct ftrace_model *model; /* NULL until it is settled, and if it has no events */
	struct task_output *out;
};

MUST_USE struct pf_event_type *pf_event_type_search(struct pf_ftrace *ftrace, uint32_t number);

/* Types never move. NULL without memory. */
MUST_USE static inline struct pf_event_type *
pf_event_type(struct pf_ftrace *ftrace, uint32_t number)
{
	return number < PF_NUMBERED_EVENTS && ftrace->numbered[number]
	    ? ftrace->numbered[number]
	    : pf_event_type_search(ftrace, number);
}

/* Takes in a GenericEventDescriptor. */
void pf_event_types_describe(struct pf_ftrace *ftrace, struct str descriptor);

/* Plays an event whose time, thread and CPU are set. `symbol` names its function, or is empty. */
void pf_event_play(struct pf_ftrace *ftrace, struct ftrace_event *event, uint32_t number,
    struct str message, struct str symbol);

/* Tells the model how many events of each type were not played. */
void pf_event_types_count(const struct pf_ftrace *ftrace);

#endif
