/*
 * How an event is spelled in JSON. All that depends on earlier events comes with the event, so
 * threads may spell different events at once, each with a speller of its own.
 */
#ifndef FORMAT_CHROME_WRITE_SPELL_H
#define FORMAT_CHROME_WRITE_SPELL_H

#include "ev/millisecond.h"
#include "format/chrome/write/args.h"

struct ids {
	uint32_t pid, tid;
};

struct caption {
	struct text name, category;
};

/* A timed event or a fact, with what the events before it have decided. It borrows its texts. */
struct chrome_event {
	const struct ev *ev;
	ev_time base; /* that "ts" counts from */
	struct caption caption; /* an end has its begin's */
	struct text fields; /* the event's, perhaps without its category */
	uint64_t flow; /* the number of a flow's point */
	struct ids ids;
	bool may_have_attrs; /* among those fields */
	bool is_first; /* so no comma comes before it */
};

#define RECENT_IDS 256

/* ","pid":1,"tid":2 */
struct spelled_ids {
	struct ids ids;
	char text[39];
	uint8_t len; /* 0 for an empty slot */
};

/* Its warnings go to the diag of the buf that it appends to. */
struct speller {
	struct buf *to;
	struct args_writer writer;
	struct buf picked; /* of ev_field */
	struct buf scratch;
	struct spelled_ids recent_ids[RECENT_IDS];
	struct millisecond millisecond;
};

/* `speller` must be all zero. */
void speller_start(struct speller *speller, struct buf *to);
void speller_free(struct speller *speller);

void chrome_spell(struct speller *speller, const struct chrome_event *event);

/* Starts the line of a metadata event, up to its tid. The caller appends the rest. */
void chrome_spell_metadata(struct speller *speller, struct ids ids, bool is_first);

/* Appends a literal such as `,"name":`, and a string. */
void chrome_spell_member(struct speller *speller, struct str comma_and_key, struct text value);

#endif
