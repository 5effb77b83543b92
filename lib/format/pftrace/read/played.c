#include "format/pftrace/read/played.h"

#include "ev/fields.h"
#include "ev/store.h"
#include "store/ev_sorter.h"

/* The tag of an entry that holds the serial number of the next event. */
#define SERIAL_TAG UINT16_MAX

/* More events of one time than these go to a sorter. */
#define MOST_TIES 32
#define MOST_TIED_BYTES (256 * KIB)

/* An event with no site is this, its name and its fields. */
struct head {
	uint32_t duration;
	const struct ev_track *place;
	uint32_t lane, name_len;
	char kind;
} __attribute__((packed, may_alias));

/* The arguments of the end follow. */
struct late_end {
	uint64_t duration;
	bool is_open;
} __attribute__((packed, may_alias));

struct pf_played
pf_played_new(struct diag *diag)
{
	return (struct pf_played){pf_chronicle_new(diag),
	    .late_ends = sorter_open(SHARE_SMALL, diag), .fields = buf_new(diag)};
}

void
pf_played_free(struct pf_played *played)
{
	spool_free(&played->events.spool);
	sorter_close(played->late_ends);
	slabs_free(&played->texts);
	buf_free(&played->fields);
}

static struct text
add_lane(struct buf *fields, uint32_t lane)
{
	if (lane)
		ev_add_attr_uint(fields, TEXT("lane"), lane);
	return text_in(fields);
}

void
pf_played_settle(struct pf_played *played, struct pf_site *site, const struct pf_play *play,
    struct text name, struct text fields)
{
	char *copy = slabs_take(&played->texts, fields.len, 1, played->fields.diag);

	site->ev = ev_new(play->kind, play->place->process->id, play->place->id, name);
	if (!copy)
		return;
	put_bytes(copy, fields.ptr, fields.len);
	site->ev.fields = (struct text){copy, fields.len};
	site->place = play->place;
	site->lane = play->lane;
}

static inline void
skip_to_serial(struct pf_played *played, const struct pf_play *play)
{
	char *to;

	if (play->serial != played->serial + 1 &&
	    (to = pf_chronicle_add(&played->events, play->time, SERIAL_TAG, sizeof play->serial)))
		put_bytes(to, &play->serial, sizeof play->serial);
	played->serial = play->serial - 1;
}

uint64_t
pf_played_add_texts(
    struct pf_played *played, const struct pf_play *play, struct text name, struct text fields)
{
	size_t len = sizeof(struct head) + name.len + fields.len;

	skip_to_serial(played, play);
	played->serial++;

	struct head *head = (struct head *)pf_chronicle_add(&played->events, play->time, 0, len);
	if (head) {
		*head = (struct head){
		    PF_ENDS_LATE, play->place, play->lane, (uint32_t)name.len, (char)play->kind};
		put_text(put_text((char *)(head + 1), name), fields);
	}
	return spool_size(&played->events.spool) - len;
}

uint64_t
pf_played_add_sited(
    struct pf_played *played, const struct pf_play *play, struct pf_site *site, struct text fields)
{
	if (!site->place) {
		text_keep(&played->fields, site->fields);
		pf_played_settle(
		    played, site, play, site->name, add_lane(&played->fields, play->lane));
	}
	if (site->place == play->place && site->lane == play->lane) {
		skip_to_serial(played, play);
		return pf_played_add_at(played, play->time, site->number, fields);
	}
	text_keep(&played->fields, site->fields);
	text_add(&played->fields, fields);
	return pf_played_add_texts(played, play, site->name, text_in(&played->fields));
}

void
pf_played_add_value(
    struct pf_played *played, int64_t time, uint64_t serial, uint16_t site, struct str number)
{
	skip_to_serial(played, &(struct pf_play){NULL, 0, EV_COUNTER, time, serial});
	played->serial++;

	char *to = pf_chronicle_add(
	    &played->events, time, site, sizeof(uint32_t) + sizeof(struct pf_number));
	if (to)
		put_bytes(put_bytes(to, &(uint32_t){0}, sizeof(uint32_t)), number.ptr,
		    sizeof(struct pf_number));
}

void
pf_played_end_late(
    struct pf_played *played, uint64_t offset, uint64_t duration, bool is_open, struct text fields)
{
	char *to = sorter_add(played->late_ends, (struct sort_key){.major = (int64_t)offset},
	    sizeof(struct late_end) + fields.len);

	if (to)
		put_text(
		    put_bytes(to, &(struct late_end){duration, is_open}, sizeof(struct late_end)),
		    fields);
}

struct tie {
	struct sort_key key;
	size_t start, len; /* of the packed event */
};

struct giver {
	struct pf_played *played;
	struct pf_ftrace *ftrace;
	struct ev_sink *sink;
	struct buf made, joined, list; /* for fields */

	struct sorter *others;
	struct ev other; /* the next of those */
	struct sort_key other_key; /* the greatest if there is none */

	/* The events of one time, which came in the order of their serial numbers. */
	int64_t tie_time;
	size_t tie_count;
	struct tie ties[MOST_TIES];
	struct buf tied;
	struct sorter *crowd; /* has them all, if they are too many */
};

static const struct sort_key last_key = {INT64_MAX};

static inline void
give_one(struct giver *giver, const struct ev *ev)
{
	pf_ftrace_give_until(giver->ftrace, ev->time, giver->sink);
	ev_put(giver->sink, ev);
}

static void
fetch_other(struct giver *giver)
{
	uint64_t serial;

	giver->other_key = sorter_next_ev(giver->others, &giver->other, &serial)
	    ? event_key(&giver->other, serial)
	    : last_key;
}

/* Those before an event, or all. */
static NOINLINE void
give_others(struct giver *giver, const struct ev *before, uint64_t serial)
{
	struct sort_key until = before ? event_key(before, serial) : last_key;

	for (; key_before(giver->other_key, until); fetch_other(giver)) {
		if (ev_is_timed(giver->other.kind))
			give_one(giver, &giver->other);
		else
			ev_put(giver->sink, &giver->other);
	}
}

ALWAYS_INLINE void
give(struct giver *giver, const struct ev *ev, uint64_t serial)
{
	if (giver->other_key.major <= sort_key_of_time(ev->time, 0).major)
		give_others(giver, ev, serial);
	give_one(giver, ev);
}

static NOINLINE void
hold_tie(struct giver *giver, const struct ev *ev, uint64_t serial)
{
	struct tie tie = {event_key(ev, serial), giver->tied.len, ev_packed_size(ev)};
	size_t place = giver->tie_count++;
	char *to;

	if (!giver->crowd && (place == MOST_TIES || tie.start + tie.len > MOST_TIED_BYTES)) {
		giver->crowd = sorter_open(SHARE_MEDIUM, giver->tied.diag);
		for (const struct tie *held = giver->ties;
		     giver->crowd && held < giver->ties + place; held++)
			sorter_add_bytes(giver->crowd, held->key,
			    (struct str){giver->tied.data + held->start, held->len});
	}
	if (giver->crowd) {
		sorter_add_ev(giver->crowd, ev, serial);
	} else if (place < MOST_TIES && (to = buf_room(&giver->tied, tie.len))) {
		buf_commit(&giver->tied, put_packed_ev(to, ev));
		for (; place && key_before(tie.key, giver->ties[place - 1].key); place--)
			giver->ties[place] = giver->ties[place - 1];
		giver->ties[place] = tie;
	} else {
		giver->tie_count = 0;
	}
}

static NOINLINE void
give_ties(struct giver *giver)
{
	struct ev ev;
	uint64_t serial;

	while (giver->crowd && sorter_next_ev(giver->crowd, &ev, &serial))
		give(giver, &ev, serial);
	for (const struct tie *tie = giver->ties;
	     !giver->crowd && tie < giver->ties + giver->tie_count; tie++) {
		struct event_place place = event_place_of(tie->key);

		ev_unpack((struct str){giver->tied.data + tie->start, tie->len}, &ev);
		ev.time = place.time;
		ev.duration = place.duration;
		give(giver, &ev, place.serial);
	}
	sorter_close(giver->crowd);
	giver->crowd = NULL;
	giver->tie_count = giver->tied.len = 0;
}

static NOINLINE void
end_late(struct giver *giver, struct ev *slice)
{
	struct sort_key key;
	struct str record;

	if (!sorter_next(giver->played->late_ends, &key, &record))
		return;

	const struct late_end *end = (const struct late_end *)record.ptr;
	slice->duration = end->duration * EV_NS;
	if (end->is_open)
		slice->fields = ev_unended_fields(&giver->made, slice);
	else if (record.len > sizeof *end)
		slice->fields = ev_join_fields(&giver->made, slice->fields,
		    text_trusted(str_after(record, sizeof *end)), &giver->joined, &giver->list);
}

ALWAYS_INLINE void
read_event(struct giver *giver, const struct pf_records *records, const struct pf_entry *entry,
    struct ev *ev)
{
	uint32_t duration = load_u32(entry->body.ptr);
	struct buf *fields = &giver->played->fields;

	if (entry->tag) {
		const struct pf_site *site = pf_site_at(records, entry->tag);
		struct text rest = text_trusted(str_after(entry->body, sizeof duration));

		*ev = site->ev;
		if (ev->kind == EV_COUNTER) {
			text_keep(fields, ev->fields);
			pf_add_digits(fields, text_str(rest));
			ev->fields = text_in(fields);
		} else if (rest.len) {
			text_keep(fields, site->fields);
			text_add(fields, rest);
			text_add(fields, text_after(site->ev.fields, site->fields.len));
			ev->fields = text_in(fields);
		}
	} else {
		const struct head *head = (const struct head *)entry->body.ptr;

		*ev = ev_new((enum ev_kind)head->kind, head->place->process->id, head->place->id,
		    (struct text){(const char *)(head + 1), head->name_len});
		ev->fields = text_trusted(str_after(entry->body, sizeof *head + head->name_len));
		if (head->lane) {
			text_keep(fields, ev->fields);
			ev->fields = add_lane(fields, head->lane);
		}
	}
	ev->time = entry->time * EV_NS;
	if (duration != PF_ENDS_LATE)
		ev->duration = duration * EV_NS;
	else if (ev->kind == EV_SLICE)
		end_late(giver, ev);
}

void
pf_played_give(struct pf_played *played, const struct pf_records *records, struct sorter *others,
    struct pf_ftrace *ftrace, struct ev_sink *sink)
{
	struct giver giver = {played, ftrace, sink, .others = others};
	uint64_t serial = 0;
	struct ev ev;

	giver.made = giver.joined = giver.list = giver.tied = buf_new(records->diag);
	fetch_other(&giver);
	for (struct pf_entry entry; pf_chronicle_next(&played->events, &entry);) {
		if (giver.tie_count && entry.time != giver.tie_time)
			give_ties(&giver);
		if (entry.tag == SERIAL_TAG) {
			serial = load_u64(entry.body.ptr) - 1;
			continue;
		}
		read_event(&giver, records, &entry, &ev);
		giver.tie_time = entry.time;
		if (giver.tie_count || !pf_chronicle_moves_on(&played->events))
			hold_tie(&giver, &ev, ++serial);
		else
			give(&giver, &ev, ++serial);
	}
	give_ties(&giver);
	give_others(&giver, NULL, 0);
	pf_ftrace_give_until(ftrace, EV_TIME_MAX, sink);
	BUFS_FREE(&giver.made, &giver.joined, &giver.list, &giver.tied);
}
