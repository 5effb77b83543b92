/*
 * How an event is spelled in JSON. All that depends on earlier events comes with the event. Threads
 * may spell at once, each with a speller of its own.
 */
#ifndef FORMAT_CHROME_WRITE_SPELL_H
#define FORMAT_CHROME_WRITE_SPELL_H

#include "ev/millisecond.h"
#include "format/chrome/write/args.h"

/* For all of a line but its texts. */
#define CHROME_FIXED_SIZE 512
#define CHROME_IDS_SIZE 48

struct ids {
	uint32_t pid, tid;
};

static inline bool
ids_equal(struct ids a, struct ids b)
{
	return a.pid == b.pid && a.tid == b.tid;
}

struct caption {
	struct text name, category;
};

/* A timed event or a fact. It borrows its texts. */
struct chrome_event {
	const struct ev *ev;
	struct caption caption; /* an end has its begin's */
	struct text fields; /* the event's, perhaps without its category */
	uint64_t flow; /* the number of a flow's point */
	bool may_have_attrs; /* among those fields */
};

/* Its warnings go to the diag of the buf that it appends to. */
struct speller {
	struct buf *to;
	struct args_writer writer;
	struct buf picked; /* of ev_field */
	struct buf scratch;
	bool started; /* so a comma leads each line, which is thus whole as soon as it is written */

	/* What the last line had, which the next usually has too. */
	struct millisecond millisecond;
	struct ids ids;
	size_t ids_len;
	char ids_text[CHROME_IDS_SIZE + NUMBER_SIZE]; /* ","pid":1,"tid":2 */
};

/* `speller` must be all zero. */
void speller_start(struct speller *speller, struct buf *to);
void speller_free(struct speller *speller);

/* Starts the line of a metadata event, up to its tid. The caller appends the rest. */
void chrome_spell_metadata(struct speller *speller, struct ids ids);

/* Appends a literal such as `,"name":`, and a string. */
void chrome_spell_member(struct speller *speller, struct str comma_and_key, struct text value);

/* For the functions below. */
void speller_set_ids(struct speller *speller, struct ids ids);
COLD void speller_warn(struct speller *speller);
char *chrome_put_any_time(char *to, ev_time time);
char *chrome_put_members(struct speller *speller, char *to, const struct chrome_event *event);

/* Room for an event's line, or NULL. Its parts go there, and chrome_commit() keeps them. */
MUST_USE ALWAYS_INLINE char *
chrome_room(struct speller *speller, const struct chrome_event *event)
{
	size_t texts = event->caption.name.len + event->caption.category.len + event->ev->track.len;

	return buf_room(speller->to,
	    CHROME_FIXED_SIZE + CHROME_MOST_GROWTH * texts + chrome_room_for(event->fields));
}

ALWAYS_INLINE void
chrome_commit(struct speller *speller, const char *end)
{
	buf_commit(speller->to, end);
	if (speller->writer.bad_texts)
		speller_warn(speller);
}

/* A line up to its tid. */
ALWAYS_INLINE char *
chrome_put_opening(struct speller *speller, char *to, enum ev_kind kind, struct ids ids)
{
	if (!ids_equal(speller->ids, ids))
		speller_set_ids(speller, ids);

	size_t len = speller->ids_len;
	*to = ',';
	to = PUT(to + speller->started, "{\"ph\":\"");
	speller->started = true;
	*to++ = (char)(kind == EV_INSTANT ? 'i' : kind);
	memcpy(to, speller->ids_text, CHROME_IDS_SIZE);
	return to + len;
}

/* This and the next give the digits that put_microseconds() does. */
ALWAYS_INLINE char *
chrome_put_time(struct speller *speller, char *to, ev_time time)
{
	uint32_t ps;
	char *start = PUT(to, ",\"ts\":");
	char *end = put_whole_microseconds(&speller->millisecond, start, time, &ps);

	return end ? put_fraction(end, ps / 1000, ps % 1000) : chrome_put_any_time(start, time);
}

ALWAYS_INLINE char *
chrome_put_duration(char *to, ev_time duration)
{
	uint32_t ps = (uint32_t)duration;

	to = PUT(to, ",\"dur\":");
	if ((uint128)duration >= EV_MS)
		return chrome_put_any_time(to, duration);
	return put_fraction(put_leading_triple(to, ps / 1000000), ps / 1000 % 1000, ps % 1000);
}

ALWAYS_INLINE char *
chrome_put_caption(struct speller *speller, char *to, struct caption caption)
{
	to = chrome_put_string(&speller->writer, PUT(to, ",\"name\":"), caption.name);
	if (caption.category.len)
		to = chrome_put_string(&speller->writer, PUT(to, ",\"cat\":"), caption.category);
	return to;
}

/* All that follows the time. A slice with only arguments, each key once, needs no second look. */
ALWAYS_INLINE char *
chrome_put_rest(struct speller *speller, char *to, const struct chrome_event *event)
{
	enum ev_kind kind = event->ev->kind;

	if (kind == EV_SLICE)
		to = chrome_put_duration(to, event->ev->duration);
	if (!event->may_have_attrs && (kind == EV_SLICE || kind == EV_BEGIN || kind == EV_END)) {
		char *end = chrome_put_caption(speller, to, event->caption);

		if (!event->fields.len ||
		    (end = chrome_put_args(&speller->writer, end, event->fields)))
			return PUT(end, "}\n");
		speller->writer.bad_texts = 0;
	}
	return PUT(chrome_put_members(speller, to, event), "}\n");
}

#endif
