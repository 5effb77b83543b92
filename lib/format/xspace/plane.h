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
	bool hidden;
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
};

/* Ids to numbers that count from 0. Recent answers are found without hashing. */
struct xids {
	struct interner all;
	struct xrecent {
		uint64_t id;
		uint32_t number; /* plus 1, so that 0 is none */
	} recent[512];
};

struct xplane {
	const struct reader_options *options;
	struct diag *diag;

	struct xids stat_ids;
	struct buf stats; /* of xstat_metadata */
	struct buf stat_names;
	uint32_t rank_count, long_name_rank;

	/* A plane can have millions of names, so their views are packed end to end. */
	struct xids event_ids;
	struct buf view_offsets, views;

	uint64_t hidden_stats, opaque_stats;
	struct buf own_texts, own_stats; /* of the metadata entry that is being read */
	struct buf made_up_name;
	struct buf name, fields, args; /* of the view that xview_apply() made last */
	struct buf shown, value, unpacked;
};

/* Reads the metadata of the plane under `walk`; of its events only if `with_events`. */
void xplane_load(
    struct xplane *plane, struct walk walk, const struct reader_options *options, bool with_events);
void xplane_free(struct xplane *plane);

/*
 * These make up, and count, what the plane does not define. Each result lasts until the next call
 * of its function. They fail only without memory.
 */
MUST_USE const struct xstat_metadata *xplane_stat(struct xplane *plane, uint64_t id);
MUST_USE bool xplane_event(struct xplane *plane, uint64_t id, struct xview *view);

/* NULL if the plane does not define it. */
const struct xstat_metadata *xplane_find_stat(struct xplane *plane, uint64_t id);

static inline bool
xstat_is_link(const struct xstat_metadata *metadata, const struct xstat *stat)
{
	return metadata->role < XROLE_LINKS &&
	    (stat->type == XSTAT_UINT || stat->type == XSTAT_INT);
}

/* The metadata must be a copy, unless the plane defines all that the stat refers to. */
void xstat_add_argument(struct xplane *plane, struct buf *fields,
    const struct xstat_metadata *metadata, const struct xstat *stat);

static inline struct text
xstat_name(const struct xplane *plane, const struct xstat_metadata *stat)
{
	return (struct text){plane->stat_names.data + stat->name_at, stat->name_len};
}

/*
 * Adds an array of xstat to a view, in place of its arguments of the same names. Arguments are
 * sorted by key. The result lasts until the next call, and cannot be given to that.
 */
void xview_apply(struct xplane *plane, const struct buf *stats, struct xview *view);

#endif
