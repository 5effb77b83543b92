/* What the packets of one writer share: its defaults and its interned texts. */
#ifndef FORMAT_PFTRACE_READ_SEQUENCE_H
#define FORMAT_PFTRACE_READ_SEQUENCE_H

#include "base/limits.h"
#include "base/table.h"
#include "ev/text.h"
#include "format/pftrace/numbers.h"
#include "format/pftrace/read/clocks.h"
#include "proto/arena.h"

struct pf_track;

enum pf_state { STATE_UNSEEN, STATE_VALID, STATE_LOST };

/* Of a counter. Integers stay exact for as long as they fit. */
struct pf_value {
	bool is_real;
	int64_t integer;
	double real;
};

/* Where an interned entry lies in the texts. */
struct pf_span {
	size_t start;
	uint32_t len;
	bool is_special; /* an annotation's name that may stand for an attribute, or that tells */
	void *made; /* what a reader has made of the entry */
};

/* The tables that most events use. */
#define PF_LISTED_TABLES 5

struct pf_sequence {
	uint32_t id;
	uint32_t trace; /* which of several joined traces it was last seen in */
	enum pf_state state;
	struct pf_reading latest; /* not valid before the first timestamp */
	bool own; /* ev2pftrace wrote it */
	uint64_t time_shift; /* that ev2pftrace added */
	uint64_t changes; /* to what an event's track, name or categories mean */

	bool has_thread;
	int32_t pid;
	int64_t tid;
	struct pf_track *thread; /* NULL if an old packet, not a track, gave the thread */
	uint64_t reference_us, thread_time_us, instructions; /* that old events add to */

	struct buf heap_dumps; /* that wait for their stacks */

	/* The incremental state. */
	uint32_t clock_id;
	uint64_t track;
	struct buf integer_tracks, double_tracks; /* uuids, for extra counter values */
	struct buf perf_defaults, sample_defaults; /* packed messages */
	struct buf listed[PF_LISTED_TABLES]; /* of pf_span, for iids that count up from 1 */
	struct table interned; /* the other spans */
	struct table sums;
	struct buf texts;
	bool tells_of_work; /* one of its keys does, so its arguments are not to be skimmed */
};

/* For zeroed memory. */
void pf_sequence_init(struct pf_sequence *sequence, uint32_t id, struct diag *diag);

/* Empties and frees the incremental state. */
void pf_sequence_clear(struct pf_sequence *sequence);

void pf_sequence_set_defaults(struct pf_sequence *sequence, const Pf__Defaults *defaults);
void pf_sequence_set_thread(
    struct pf_sequence *sequence, const Pf__Thread *thread, struct pf_track *track);

/* Takes an entry of the table with this field number. False if that table is not read. */
MUST_USE bool pf_sequence_intern(struct pf_sequence *sequence, uint32_t kind, struct str entry);

/* Its place among the listed tables, or PF_LISTED_TABLES. */
static inline size_t
pf_list_of(uint32_t kind)
{
	return kind == INTERNED_STRING ? 0 : MIN(kind, PF_LISTED_TABLES);
}

/* NULL if the entry is unknown, or is not listed. */
ALWAYS_INLINE struct pf_span *
pf_listed_span(const struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid)
{
	const struct buf *list = &sequence->listed[pf_list_of(kind)];

	return pf_list_of(kind) < PF_LISTED_TABLES && iid - 1 < BUF_COUNT(list, struct pf_span)
	    ? &BUF_ITEMS(list, struct pf_span)[iid - 1]
	    : NULL;
}

ALWAYS_INLINE struct text
pf_span_text(const struct pf_sequence *sequence, const struct pf_span *span)
{
	return span->len ? (struct text){sequence->texts.data + span->start, span->len} : TEXT("");
}

/* A location is its fields. An unknown iid is counted, and gives an empty text. */
struct text pf_sequence_text(
    const struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid);

/* The same for a table whose entries are kept as whole messages. */
static inline struct str
pf_sequence_message(const struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid)
{
	return text_str(pf_sequence_text(sequence, kind, iid));
}

/* Fails the run if not. A few bytes can name a long interned text again and again. */
static inline bool
pf_is_within_limit(const struct buf *event)
{
	if (event->len > LIMIT_RECORD)
		diag_fail_limit(event->diag, "an event", LIMIT_RECORD);
	return !event->diag->stopped;
}

/* Where to keep what was made of an entry, until it is defined anew. NULL if the iid is unknown. */
void **pf_sequence_slot(const struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid);

/* Appends the fields for a SourceLocation message. */
void pf_add_location(struct buf *fields, struct str location);

#endif
