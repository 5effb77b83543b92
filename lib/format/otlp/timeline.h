/*
 * Spans by time. A span that is not nested in its parent leads a group, which has a lane of its
 * track to itself for as long as the span lasts. So no slice lies inside one that is not its
 * parent.
 */
#ifndef FORMAT_OTLP_TIMELINE_H
#define FORMAT_OTLP_TIMELINE_H

#include "base/interner.h"
#include "base/table.h"
#include "ev/ev.h"
#include "format/otlp/span.h"
#include "store/sorter.h"

struct span_timeline {
	struct ev_sink *sink;
	struct diag *diag;
	struct interner texts; /* names, and the fields of scopes and resources */
	struct table tracks;
	struct sorter *sorter;
	struct buf fields;
};

/* What a span's family says of it. */
struct span_place {
	uint64_t waits; /* the time that its children cover, less those that are nested in it */
	uint64_t flow; /* the id of the flow to it; 0 for none */
	uint64_t first_flow; /* of those from it, whose ids follow each other */
	uint32_t flow_count;
	bool is_early; /* it starts before its parent, so the flow to it finishes at its end */
};

/* Serial numbers put parents before their children, and nested children in order of time. */
struct span_order {
	uint64_t leader_start, leader_serial, serial;
};

/* False with the run failed. Call span_timeline_finish() in any case. */
MUST_USE bool span_timeline_open(
    struct span_timeline *timeline, struct ev_sink *sink, struct diag *diag);

/* The number of a text. */
uint32_t span_timeline_text(struct span_timeline *timeline, struct text text);

/* The number of the track for a resource with these fields. A new resource is put as a fact. */
uint32_t span_timeline_track(struct span_timeline *timeline, struct text fields);

/* `callers` is a list, and `details` are from details.h. */
void span_timeline_add(struct span_timeline *timeline, const struct span *span,
    const struct span_place *place, struct span_order order, struct text callers,
    struct text details);

/* Puts all events, and frees the timeline. */
void span_timeline_finish(struct span_timeline *timeline);

#endif
