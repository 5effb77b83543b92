/* The runs in which events wait, and their merge. A job merges a block while one is replayed. */
#ifndef FORMAT_PFTRACE_FTRACE_MERGE_H
#define FORMAT_PFTRACE_FTRACE_MERGE_H

#include "base/buf.h"
#include "run/queue.h"

enum run_form { RUN_LOSS, RUN_SWITCHES, RUN_WAKINGS, RUN_EVENTS };

struct run_origin {
	uint16_t cpu;
	uint16_t form;
} __attribute__((packed, may_alias));

/*
 * A run is this head, and then entries of one form from one CPU, in time order. Runs are sorted by
 * their first times, so the events themselves need only be merged.
 */
struct run_head {
	uint64_t serial; /* for ties. A loss has 0, and so comes first */
	struct run_origin origin;
} __attribute__((packed, may_alias));

/* A switch or a waking, or a loss, which has only its time. */
struct compact_entry {
	int64_t time;
	uint32_t tid, name; /* a number in the reader's `names` */
	int16_t priority;
	uint16_t detail;
} __attribute__((packed, may_alias));

/* Any other event. Its message and its symbol follow. */
struct event_entry {
	int64_t time;
	uint32_t tid, number, message_len, symbol_len;
} __attribute__((packed, may_alias));

static inline size_t
entry_size(struct run_origin origin, const char *entry)
{
	const struct event_entry *event = (const struct event_entry *)entry;

	return origin.form == RUN_EVENTS ? sizeof *event + event->message_len + event->symbol_len
					 : sizeof(struct compact_entry);
}

/* For a queue of depth 1, which these two are then given. */
extern const struct queue_steps pf_merge_steps;

/* There is at least one entry. */
void pf_merge_add(struct queue *queue, struct run_head head, struct str entries);

/*
 * Ends adding. The next entries, each after its run_origin, which last until the next call. Empty
 * at the end, and once the run has failed.
 */
MUST_USE struct str pf_merge_next(struct queue *queue);

#endif
