/* A plane's metadata, prepared once, and the name and arguments that it gives an event. */
#ifndef FORMAT_XSPACE_PLANE_H
#define FORMAT_XSPACE_PLANE_H

#include "base/table.h"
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

/* Stats with a meaning of their own. Those before XROLE_LINKS tie events to one another. */
enum xrole {
	XROLE_PRODUCER_TYPE,
	XROLE_PRODUCER_ID,
	XROLE_CONSUMER_TYPE,
	XROLE_CONSUMER_ID,
	XROLE_CORRELATION_ID,
	XROLE_LINKS,
	XROLE_STEP_NAME,
	XROLE_NONE,
};

struct xlinks {
	unsigned present; /* a bit for each role */
	uint64_t values[XROLE_LINKS];
};

struct xstat_metadata {
	struct buf name;
	size_t rank; /* in order of name; equal names have equal ranks */
	enum xrole role;
	bool hidden;
};

/* Where an argument ends in a run of fields. */
struct xarg {
	size_t rank, end;
};

/* What is shown of an event, or of all events with one metadata id. */
struct xview {
	struct text name, fields;
	struct xlinks links;
	bool hidden;
	struct buf name_store, field_store;
	struct buf args; /* of xarg */
};

/* A table by id, whose recent answers are found without hashing. */
struct xmap {
	struct table table;
	struct xrecent {
		uint64_t id;
		void *value;
	} recent[128];
};

struct xplane {
	const struct xspace_options *options;
	struct diag *diag;
	struct xmap stats, events; /* of xstat_metadata, and of xview */
	struct xstat_metadata long_name;
	size_t rank_count;
	uint64_t hidden_stats, opaque_stats;
	struct buf shown, value, unpacked;
};

/* Reads the metadata of the plane under `walk`; of its events only if `with_events`. */
void xplane_load(
    struct xplane *plane, struct walk walk, const struct xspace_options *options, bool with_events);
void xplane_free(struct xplane *plane);

/* These make up, and count, what the plane does not define. NULL without memory. */
MUST_USE const struct xstat_metadata *xplane_stat(struct xplane *plane, uint64_t id);
MUST_USE const struct xview *xplane_event(struct xplane *plane, uint64_t id);

struct xview xview_new(struct diag *diag);
void xview_free(struct xview *view);

/* Makes *view from a base and an array of xstat, which win. Arguments are sorted by key. */
void xview_apply(
    struct xplane *plane, const struct xview *base, const struct buf *stats, struct xview *view);

#endif
