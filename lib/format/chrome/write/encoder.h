/* All that the JSON of an event depends on besides the event: numbers, the base, open slices. */
#ifndef FORMAT_CHROME_WRITE_ENCODER_H
#define FORMAT_CHROME_WRITE_ENCODER_H

#include "ev/numbering.h"
#include "ev/store.h"
#include "format/chrome/write/edges.h"
#include "format/chrome/write/nesting.h"
#include "format/chrome/write/spell.h"
#include "timeline/flow_ids.h"

/* From here a double of microseconds no longer holds every nanosecond. */
#define FIRST_BLURRED_TIME (((ev_time)1 << 42) * EV_US)

/* Whole microseconds stay exact for 285 years. */
static inline bool
chrome_needs_base(ev_time time)
{
	return time < 0 || (time >= FIRST_BLURRED_TIME && time % EV_US);
}

#define GUESS_BITS 8

struct thread {
	uint32_t latest_slice; /* for the nesting check */
	uint32_t edges : 31; /* 1 + an index; 0 until it has a B or an E */
	bool has_ids : 1;
	struct ids ids;
	const struct ev_track *tier_of; /* the track whose deeper slices it has, or NULL */
};

struct encoder {
	struct ev_sink sink;
	struct ev_sink watcher; /* if sorted, sees the events before `sorter` does */
	struct ev_sink *sorter;
	struct output *out;
	struct buf *to;
	bool is_sorted; /* so names come before the events, and all times have been seen */
	bool will_need_base; /* for one of those */
	ev_time base; /* that "ts" counts from */
	ev_time chosen_base; /* for all events but those that are far earlier */
	uint64_t safe_span; /* times this far from the base need no chrome_fit_time() */
	uint64_t first_timed; /* the offset in the output of the first event with a time, or 0 */
	struct ev_tracks tracks;
	struct ev_numbering numbering;
	struct buf threads; /* by track */
	struct buf edges;
	struct thread *latest; /* of the last event, if that had no lane or tier; or NULL */
	struct text latest_process, latest_track;
	struct ev_asyncs asyncs;
	struct flow_ids flow_ids;
	struct nesting_check nesting;
	struct speller speller;

	/* Of the event in hand. */
	size_t depth; /* known only if sorted */
	struct buf scratch;

	/* Any thread reads these, to spell lines ahead. A wrong guess only costs time. */
	char apart[CACHE_LINE];
	_Atomic int64_t guessed_seconds; /* of the base */
	_Atomic struct ids guessed_ids[1 << GUESS_BITS]; /* by a hash of the track */
};

/* Metadata events: an M, a P or T, and at the end the names of what was renumbered. */
void chrome_write_fact(struct encoder *encoder, const struct ev *ev);
void chrome_write_name(struct encoder *encoder, const struct ev *ev);
void chrome_write_late_names(struct encoder *encoder);
void chrome_write_origin(struct encoder *encoder, struct text kind, struct ids ids, struct text id,
    uint32_t lane, bool is_tier);
void chrome_write_place(struct encoder *encoder, const struct ev_track *track, int64_t sort);

/* Comes before an event with this time, and may change the base for it. */
void chrome_fit_time(struct encoder *encoder, struct ids ids, ev_time time);

/*
 * As ev_pid() and ev_tid(), but with numbers that viewers show well. They must be the first to ask,
 * and not inside an event, since they record what a new number stands for.
 */
uint32_t chrome_pid(struct encoder *encoder, const struct ev_process *process);
uint32_t chrome_tid(struct encoder *encoder, const struct ev_track *track);

/* The track for the slices of another from this depth on. NULL without memory. */
MUST_USE const struct ev_track *chrome_find_tier(
    struct encoder *encoder, struct ev_track *track, size_t depth);

/* Gives sort indexes to all the threads of each process that has lanes or child tracks. */
void chrome_order_tracks(struct encoder *encoder);

#endif
