/* A plane's metadata, prepared once, and the name and arguments that it gives an event. */
#ifndef FORMAT_XSPACE_PLANE_H
#define FORMAT_XSPACE_PLANE_H

#include "base/interner.h"
#include "format/xspace/walk.h"
#include "format/xspace/xevent.h"
#include "format/xspace/xspace.h"

enum xplane_field {
	XPLANE_ID = WIRE_TAG(1, WIRE_VARINT),
	XPLANE_NAME = WIRE_TAG(2, WIRE_BYTES),
	XPLANE_LINE = WIRE_TAG(3, WIRE_BYTES),
	XPLANE_EVENT_METADATA = WIRE_TAG(4, WIRE_BYTES),
	XPLANE_STAT_METADATA = WIRE_TAG(5, WIRE_BYTES),
	XPLANE_STAT = WIRE_TAG(6, WIRE_BYTES),
};

/* Stats with a meaning of their own. Those before XROLE_LINKS tie an event to something else. */
enum xrole {
	XROLE_PRODUCER_TYPE,
	XROLE_PRODUCER_ID,
	XROLE_CONSUMER_TYPE,
	XROLE_CONSUMER_ID,
	XROLE_CORRELATION_ID,
	XROLE_PROGRAM_ID,
	XROLE_LINKS,
	XROLE_STEP_NAME,
	XROLE_NONE,
};

struct xlinks {
	unsigned present; /* a bit for each role */
	uint64_t values[XROLE_LINKS];
};

static inline bool
xlinks_have(const struct xlinks *links, enum xrole role)
{
	return links->present >> role & 1;
}

static inline void
xlinks_set(struct xlinks *links, enum xrole role, uint64_t value)
{
	links->present |= 1U << role;
	links->values[role] = value;
}

struct xstat_metadata {
	size_t name_at; /* in the plane's stat_names */
	uint32_t name_len;
	uint32_t rank; /* in order of name; equal names have equal ranks */
	enum xrole role;
	bool hidden, tells_of_work;
	bool is_plain_key, needs_quote; /* of its name, as a key and as a value */
};

/* Where an argument ends in a run of fields. */
struct xarg {
	uint32_t rank, end;
} __attribute__((packed, may_alias));

/* What is shown of an event, or of all events with one metadata id. It borrows all its parts. */
struct xview {
	struct text name, fields;
	const struct xarg *args;
	size_t arg_count;
	struct xlinks links;
	bool hidden;
	bool is_bare; /* it is to get no arguments */
};

/* Ids to numbers that count from 0. Profilers count ids from 1, so most need no hashing. */
struct xids {
	struct interner all;
	struct buf low; /* of uint32_t, by id: the number plus 1, or 0 if it must be looked up */
};

uint32_t xids_look_up(const struct xids *ids, uint64_t id);

static inline uint32_t
xids_find(const struct xids *ids, uint64_t id)
{
	uint32_t low = id < BUF_COUNT(&ids->low, uint32_t) ? BUF_ITEMS(&ids->low, uint32_t)[id] : 0;

	return low ? low - 1 : xids_look_up(ids, id);
}

/* What a plane defines. */
struct xnames {
	struct xids stat_ids;
	struct buf stats; /* of xstat_metadata */
	struct buf stat_names;
	uint32_t rank_count, long_name_rank, category_rank;
	bool has_telling_stat; /* see `ignores_slice_arguments` */

	/* A plane can have millions of names, so their views are packed end to end. */
	struct xids event_ids;
	struct buf view_offsets, views;
};

/* A stat that becomes an argument. */
struct xshown {
	uint32_t rank;
	uint32_t metadata; /* an index, since making up a name moves the others */
	const struct xstat *stat;
};

/* What one thread needs to read a plane's events. */
struct xplane {
	const struct reader_options *options;
	struct diag *diag;
	struct xnames *names;
	bool is_borrowed; /* so it adds no names */

	uint64_t hidden_stats, opaque_stats;
	struct buf own_texts, own_stats; /* of the metadata entry that is being read */
	struct buf made_up_name;
	struct buf name, fields, args; /* of the view that xview_apply() made last */
	struct buf shown; /* of xshown, for that view */
	struct buf value, unpacked;
};

/* Reads the metadata of the plane under `walk`; of its events only if `with_events`. */
void xplane_load(struct xplane *plane, struct xnames *names, struct walk walk,
    const struct reader_options *options, bool with_events);

/* Starts another reader of a plane's names, which may be used while its owner adds none. */
void xplane_borrow(struct xplane *plane, const struct xplane *owner, struct diag *diag);
void xplane_free(struct xplane *plane);

/*
 * These make up, and count, what the plane does not define. Each result lasts until the next call
 * of its function. They fail only without memory, or if the names are borrowed.
 */
MUST_USE bool xplane_event(struct xplane *plane, uint64_t id, struct xview *view);
MUST_USE COLD const struct xstat_metadata *xplane_make_up_stat(struct xplane *plane, uint64_t id);

static inline const struct xstat_metadata *
xplane_stat_at(const struct xplane *plane, uint32_t index)
{
	return BUF_ITEMS(&plane->names->stats, struct xstat_metadata) + index;
}

MUST_USE static inline const struct xstat_metadata *
xplane_stat(struct xplane *plane, uint64_t id)
{
	uint32_t number = xids_find(&plane->names->stat_ids, id);

	return number == INTERNER_NONE ? xplane_make_up_stat(plane, id)
				       : xplane_stat_at(plane, number);
}

static inline struct text
xstat_name(const struct xplane *plane, const struct xstat_metadata *stat)
{
	return (struct text){plane->names->stat_names.data + stat->name_at, stat->name_len};
}

/*
 * Adds an array of xstat to a view, in place of its arguments of the same names. Arguments are
 * sorted by key. The result lasts until the next call, and cannot be given to that.
 */
void xview_apply(struct xplane *plane, const struct buf *stats, struct xview *view);

/* The same, but it leaves the view's `args` as they were. */
void xview_finish(struct xplane *plane, const struct buf *stats, struct xview *view);

#endif
