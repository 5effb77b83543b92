/* The state of JSON being written, and the start and end of each event's line. */
#ifndef FORMAT_CHROME_WRITE_ENCODER_H
#define FORMAT_CHROME_WRITE_ENCODER_H

#include "ev/flow_ids.h"
#include "ev/numbering.h"
#include "ev/store.h"
#include "format/chrome/write/args.h"
#include "format/chrome/write/edges.h"
#include "format/chrome/write/nesting.h"
#include "format/chrome/write/plain_event.h"

/* From here a double of microseconds no longer holds every nanosecond. */
#define FIRST_BLURRED_TIME (((ev_time)1 << 42) * EV_US)

/* Whole microseconds stay exact for 285 years. */
static inline bool
chrome_needs_base(ev_time time)
{
	return time < 0 || (time >= FIRST_BLURRED_TIME && time % EV_US);
}

#define IDS_SIZE 47
#define RECENT_IDS 256

/* A track's ids as they are written: ","pid":1,"tid":2 */
struct ids {
	char text[IDS_SIZE];
	uint8_t len;
	const struct ev_track *track;
};

struct thread {
	uint32_t latest_slice; /* for the nesting check */
	uint32_t edges; /* 1 + an index; 0 until it has a B or an E */
	const struct ev_track *tier_of; /* the track whose deeper slices it has, or NULL */
};

struct encoder {
	struct ev_sink sink;
	struct output *out;
	struct buf *to;
	bool started;
	bool is_sorted; /* so names come before the events, and all times have been seen */
	bool will_need_base; /* for one of those */
	ev_time base; /* that "ts" counts from */
	ev_time chosen_base; /* for all events but those that are far earlier */
	uint64_t first_timed; /* the offset in the output of the first event with a time, or 0 */
	struct ev_tracks tracks;
	struct ev_numbering numbering;
	struct buf threads; /* by track */
	struct buf edges;
	struct ids recent_ids[RECENT_IDS];
	struct ev_asyncs asyncs;
	struct flow_ids flow_ids;
	struct args_writer writer;
	struct nesting_check nesting;
	struct plain_writer plain;

	/* Of the event in hand. */
	size_t depth; /* known only if sorted */
	struct ev_attrs attrs;
	struct buf args;
	struct buf scratch;
};

static inline void
format_ids(struct ids *ids, uint32_t pid, uint32_t tid)
{
	char text[IDS_SIZE + NUMBER_SIZE] = {0};
	char *end = put_uint(PUT(put_uint(PUT(text, "\",\"pid\":"), pid), ",\"tid\":"), tid);

	memcpy(ids->text, text, IDS_SIZE);
	ids->len = (uint8_t)(end - text);
}

/* The comma leads, so that each line is whole as soon as it is written. */
static inline void
open_event(struct encoder *encoder, char phase, const struct ids *ids, const struct ev *timed)
{
	char *to = buf_room(encoder->to, IDS_SIZE + 3 * NUMBER_SIZE);

	if (!to)
		return;
	*to = ',';
	to = PUT(to + encoder->started, "{\"ph\":\"");
	encoder->started = true;
	*to++ = phase;
	memcpy(to, ids->text, IDS_SIZE);
	to += ids->len;
	if (timed)
		to = put_microseconds(PUT(to, ",\"ts\":"), timed->time - encoder->base);
	if (phase == EV_SLICE)
		to = put_microseconds(PUT(to, ",\"dur\":"), timed->duration);
	buf_commit(encoder->to, to);
}

ALWAYS_INLINE void
add_member(struct encoder *encoder, struct str comma_and_key, struct text value)
{
	chrome_add_string(&encoder->writer, comma_and_key, value, STR(""));
}

static inline void
add_caption(struct encoder *encoder, struct caption caption)
{
	add_member(encoder, STR(",\"name\":"), caption.name);
	if (caption.category.len)
		add_member(encoder, STR(",\"cat\":"), caption.category);
}

static inline void
close_event(struct encoder *encoder, struct text name)
{
	add_caption(encoder, (struct caption){name, encoder->attrs.cat});
	if (encoder->args.len)
		chrome_add_args(&encoder->writer, &encoder->args);
	buf_add(encoder->to, STR("}\n"));
	output_tick(encoder->out);
}

/* Metadata events: an M, a P or T, and at the end the names of what was renumbered. */
void chrome_write_fact(struct encoder *encoder, const struct ev *ev);
void chrome_write_name(struct encoder *encoder, const struct ev *ev);
void chrome_write_late_names(struct encoder *encoder);
void chrome_write_origin(struct encoder *encoder, struct text kind, const struct ids *ids,
    struct text id, uint32_t lane, bool is_tier);
void chrome_write_place(struct encoder *encoder, const struct ev_track *track, int64_t sort);

/* Comes before an event with this time, and may change the base for it. */
void chrome_fit_time(struct encoder *encoder, const struct ids *ids, ev_time time);

/* A filter that tells the encoder whether any of the times that wait in a sorter needs a base. */
MUST_USE struct ev_sink *chrome_watch_times(
    struct encoder *encoder, struct ev_sink *sorter, struct diag *diag);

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
