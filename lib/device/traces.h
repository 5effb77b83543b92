/*
 * Tells apart whole traces that follow one another in a stream, as from "cat rank*.json". Ranks use
 * the same ids and times, so the processes of each trace but the first get a suffix. It starts with
 * a control character, which no text has, and must never be printed.
 */
#ifndef DEVICE_TRACES_H
#define DEVICE_TRACES_H

#include "ev/ev.h"

#define OPENING_FACTS 2

struct traces {
	uint64_t earlier; /* traces before the one in hand */
	bool has_events;
	bool is_cut; /* so what follows may be its next piece */
	uint64_t openings[OPENING_FACTS]; /* a hash of each one's fields, or 0 */
	struct buf input; /* the label that evmerge gave to its facts */
	struct buf process;
	struct ev moved;
};

struct traces traces_new(struct diag *diag);
void traces_free(struct traces *traces);

void traces_see_fact(struct traces *traces, const struct ev *fact);
const struct ev *traces_add_suffix(struct traces *traces, const struct ev *ev);

/* Takes each event in turn, and gives it the process to keep it under, until the next call. */
static inline const struct ev *
traces_place(struct traces *traces, const struct ev *ev)
{
	if (ev->kind == EV_FACT)
		traces_see_fact(traces, ev);
	traces->has_events |= ev_is_timed(ev->kind);
	return traces->earlier ? traces_add_suffix(traces, ev) : ev;
}

/* The suffix of a process or a label, or none. After its first byte is the trace's number. */
struct text trace_suffix(struct text id);

static inline struct text
without_trace_suffix(struct text id)
{
	return (struct text){id.ptr, id.len - trace_suffix(id).len};
}

#endif
