/*
 * For a reader whose format lets one flow finish many times, as the launch of a CUDA graph does.
 * In ev each of those arrows is a flow of its own. So a finish that repeats an id is held back, and
 * is given out at the end under a new id, with a copy of the start or step that it leads from.
 * All other events pass at once and unchanged.
 *
 * A repeat is recognized if fewer than about 50,000 other flows came since the finish before it.
 */
#ifndef TIMELINE_FAN_OUT_H
#define TIMELINE_FAN_OUT_H

#include "ev/ev.h"
#include "store/sorter.h"

struct fan_out {
	struct ev_sink *sink;
	struct diag *diag;
	uint64_t *recent; /* hashes of ids, each with a state; NULL until the first flow */
	struct sorter *sources; /* every start and step, as they came */
	struct sorter *by_id; /* the repeated finishes, and at the end the sources too */
	bool has_repeats;
};

static inline struct fan_out
fan_out_new(struct ev_sink *sink, struct diag *diag)
{
	return (struct fan_out){.sink = sink, .diag = diag};
}

/* Takes an s, t or f whose time is in range, in any order. */
void fan_out_put(struct fan_out *fan_out, const struct ev *flow);

/* Gives out what was held back, and frees all. It does not end the sink. */
void fan_out_finish(struct fan_out *fan_out);

#endif
