/*
 * Giving each flow an id of its own, as its points pass in any order. An id is forgotten once
 * FLOWS_MOST_OPEN others have come, so memory does not grow with the flows.
 */
#ifndef TIMELINE_FLOW_IDS_H
#define TIMELINE_FLOW_IDS_H

#include "timeline/flows.h"

/* The latest ids, with what has been seen of each. */
struct flow_ids {
	struct buf ring;
	uint32_t *newest; /* by a hash, the place of an id in the order of arrival */
	uint64_t count, seed;
};

struct flow_ids flow_ids_new(struct diag *diag);
void flow_ids_free(struct flow_ids *ids);

/* An id's own number, or else its hash. Numbers come nearly in order, and so are quick to sort. */
uint64_t flow_id_value(struct text id);

/*
 * For a writer whose viewer never frees an id: the number for an s, t or f with this @id. Two flows
 * with one id must come one after the other. A point after a finish gets another number.
 */
uint64_t flow_ids_number(struct flow_ids *ids, const struct ev *ev, struct text id);

/*
 * For a reader whose format lets one flow finish many times, as the launch of a CUDA graph does.
 * A finish that repeats an id is held back, and is given out at the end as a flow of its own. All
 * other points pass at once and unchanged.
 */
struct fan_out {
	struct ev_sink *sink;
	struct flow_ids ids;
	struct flows points; /* every start and step, and the repeated finishes */
	bool has_repeats;
};

struct fan_out fan_out_new(struct ev_sink *sink, struct diag *diag);

/* Takes an s, t or f whose time is in range. */
void fan_out_put(struct fan_out *fan_out, const struct ev *flow);

/* Gives out what was held back, and frees all. It does not end the sink. */
void fan_out_finish(struct fan_out *fan_out);

#endif
