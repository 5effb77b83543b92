/* What the reading of bundles, in file order, keeps for their replay, in time order. */
#ifndef FORMAT_PFTRACE_FTRACE_READER_H
#define FORMAT_PFTRACE_FTRACE_READER_H

#include "base/interner.h"
#include "format/pftrace/ftrace/ftrace.h"
#include "format/pftrace/ftrace/merge.h"
#include "format/pftrace/ftrace/shapes.h"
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
	bool is_skipped; /* and only counted */
	const struct ftrace_kind *kind; /* NULL if it has no meaning of its own */
	uint32_t symbol_field; /* that holds a kernel function, or 0 */
	uint8_t short_values[16]; /* as in `fields`, for those whose tags take one byte */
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
	bool keeps_all, owns_threads;
	struct table types;
	struct pf_event_type *numbered[PF_NUMBERED_EVENTS];
	struct shapes *shapes; /* NULL until the first bundle. They are the merge's in the replay */
	struct queue runs;
	struct source *source; /* of skimmed bundles */
	struct sorter *listed;
	uint64_t run_count;
	struct interner names; /* of threads, as bytes. The first is empty */
	struct buf kernel;

	uint64_t clock; /* a FtraceClock */
	struct buf clock_pairs;

	int64_t earliest;
	bool saw_loss;
	struct buf losses; /* for each CPU, whether one waits for an event to give it a time */
	uint64_t lost_before, lost_after; /* by the kernel's own count */

	/* Of the bundle or the event in hand. */
	struct buf run, bundle_names, scratch, fields;
	struct buf skimmed_over; /* of uint32_t: the number of each event that is skipped */

	struct ftrace_model *model; /* NULL until it is settled, and if it has no events */
	struct task_output *out;
};

MUST_USE struct pf_event_type *pf_event_type_search(struct pf_ftrace *ftrace, uint32_t number);

/* NULL if it is not numbered, or has not been seen. */
static inline struct pf_event_type *
pf_known_event_type(const struct pf_ftrace *ftrace, uint32_t number)
{
	return number < PF_NUMBERED_EVENTS ? ftrace->numbered[number] : NULL;
}

/* Types never move. NULL without memory. */
MUST_USE static inline struct pf_event_type *
pf_event_type(struct pf_ftrace *ftrace, uint32_t number)
{
	struct pf_event_type *type = pf_known_event_type(ftrace, number);

	return type ? type : pf_event_type_search(ftrace, number);
}

/* The kernel function of an event, if the trace was recorded with their names; else empty. */
struct str pf_event_symbol(
    const struct pf_event_type *type, struct str message, const struct pf_sequence *sequence);

/* Takes in a GenericEventDescriptor. */
void pf_event_types_describe(struct pf_ftrace *ftrace, struct str descriptor);

/* The entry must have slack. */
void pf_event_play(struct pf_ftrace *ftrace, const struct entry *entry, int64_t time, uint16_t cpu);

/* Tells the model how many events of each type were not played. */
void pf_event_types_count(const struct pf_ftrace *ftrace);

#endif
