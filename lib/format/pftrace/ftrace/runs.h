/* The runs in which events wait: entries of one form, from one CPU, in time order. */
#ifndef FORMAT_PFTRACE_FTRACE_RUNS_H
#define FORMAT_PFTRACE_FTRACE_RUNS_H

#include "format/pftrace/ftrace/fields.h"
#include "format/pftrace/read/sequence.h"

/* Entries of one bundle at one time go in this order. */
enum run_form { RUN_LOSS, RUN_SWITCHES, RUN_WAKINGS, RUN_EVENTS, RUN_FORMS };

/* An event's message and its symbol follow. A loss has only a time. */
struct entry {
	int64_t time;
	uint32_t size; /* with what follows */
	uint32_t tid;
	union {
		struct {
			uint32_t name; /* a number in the reader's `names` */
			int16_t priority;
			uint16_t detail;
			uint32_t next_tid; /* in its run, or 0 */
		} __attribute__((packed));
		struct {
			uint32_t number, message_len,
			    starts; /* as in event_fields, but none with a symbol */
		} __attribute__((packed));
	} __attribute__((packed));
} __attribute__((packed, may_alias));

/* The first member of its owner's struct, which sets all but the last two. */
struct run_maker {
	struct pf_ftrace *ftrace;
	struct buf *run;
	void (*take_run)(struct run_maker *maker); /* and leave `run` empty */
	void (*report_damage)(struct run_maker *maker, const char *what);
	struct str names; /* of uint32_t: the numbers of the bundle's */

	/* NULL for a bundle that was skimmed, which changes only the reader's shapes. */
	const struct pf_sequence *sequence;

	enum run_form form; /* of the run in hand */
	int64_t last; /* of its times */
};

/* Makes the runs of a bundle, whose compact events have been split. */
void pf_make_runs(struct run_maker *maker, struct str bundle, const struct compact_events *compact);

#endif
