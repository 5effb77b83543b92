/*
 * The events that the second pass makes at their own times, and so need no sort. A slice is added
 * at its begin, and its length is filled in at its end.
 */
#ifndef FORMAT_PFTRACE_READ_PLAYED_H
#define FORMAT_PFTRACE_READ_PLAYED_H

#include "ev/tracks.h"
#include "format/pftrace/ftrace/ftrace.h"
#include "format/pftrace/read/records.h"

struct pf_played {
	struct pf_chronicle events; /* by site. A body starts with the duration */
	uint64_t serial; /* of the last */
	struct sorter *late_ends; /* for which the event has no room, or has left memory */
	struct slabs texts; /* of sites */
	struct buf fields;
};

struct pf_played pf_played_new(struct diag *diag);
void pf_played_free(struct pf_played *played);

/* Where a slice awaits its end. */
struct pf_begin {
	int64_t time;
	uint64_t offset;
};

/* Where a record's event goes. A begin has the kind of a slice. */
struct pf_play {
	const struct ev_track *place;
	uint32_t lane;
	enum ev_kind kind;
	int64_t time;
	uint64_t serial;
};

/* In place of a duration. */
#define PF_ENDS_LATE UINT32_MAX

/* Each of these adds an event. A slice must then be ended, by the offset that is returned. */
uint64_t pf_played_add_texts(
    struct pf_played *played, const struct pf_play *play, struct text name, struct text fields);
uint64_t pf_played_add_sited(
    struct pf_played *played, const struct pf_play *play, struct pf_site *site, struct text fields);

/* Gives a site its event. The name must last; the fields are copied. */
void pf_played_settle(struct pf_played *played, struct pf_site *site, const struct pf_play *play,
    struct text name, struct text fields);

/* Adds the event of a counter's site, whose fields lack only the digits of this pf_number. */
void pf_played_add_value(
    struct pf_played *played, int64_t time, uint64_t serial, uint16_t site, struct str number);

/* For the next serial number, at the place and on the lane that the site has. */
ALWAYS_INLINE uint64_t
pf_played_add_at(struct pf_played *played, int64_t time, uint16_t site, struct text fields)
{
	char *to = pf_chronicle_add(&played->events, time, site, sizeof(uint32_t) + fields.len);

	played->serial++;
	if (to)
		put_text(put_bytes(to, &(uint32_t){PF_ENDS_LATE}, sizeof(uint32_t)), fields);
	return spool_size(&played->events.spool) - fields.len - sizeof(uint32_t);
}

ALWAYS_INLINE uint64_t
pf_played_add(struct pf_played *played, struct pf_play play, const struct pf_record *record)
{
	struct pf_site *site = record->site;

	if (site && site->place == play.place && site->lane == play.lane &&
	    play.serial == played->serial + 1)
		return pf_played_add_at(played, play.time, site->number, record->fields);

	struct pf_play copy = play; /* so that the other can stay in registers */
	return site ? pf_played_add_sited(played, &copy, site, record->fields)
		    : pf_played_add_texts(played, &copy, record->name, record->fields);
}

void pf_played_end_late(
    struct pf_played *played, uint64_t offset, uint64_t duration, bool is_open, struct text fields);

/* `fields` are the arguments of the end. */
ALWAYS_INLINE void
pf_played_end(struct pf_played *played, uint64_t offset, uint64_t duration, struct text fields)
{
	char *to = spool_at_hand(&played->events.spool, offset);

	if (to && duration < PF_ENDS_LATE && !fields.len)
		put_bytes(to, &(uint32_t){(uint32_t)duration}, sizeof(uint32_t));
	else
		pf_played_end_late(played, offset, duration, false, fields);
}

/* Gives these events, those of a sorter and those of ftrace, in the order of event_key.h. */
void pf_played_give(struct pf_played *played, const struct pf_records *records,
    struct sorter *others, struct pf_ftrace *ftrace, struct ev_sink *sink);

#endif
