/* The second pass: records in time order, to events. */
#ifndef FORMAT_PFTRACE_READ_REPLAY_H
#define FORMAT_PFTRACE_READ_REPLAY_H

#include "format/pftrace/read/reader.h"

/* What the parts of the second pass share. */
struct pf_replay {
	struct diag *diag;
	struct pf_tracks *tracks;
	struct sorter *events; /* the output */
	uint64_t serial; /* of the last event */
	int64_t last_time; /* of the trace, where frames that never end stop */
	struct arena arena;
	struct buf fields, label;
};

/* Adds the events of all the reader's records to its output. */
void pf_replay(struct pf_reader *reader);

/* Adds an event with the replay's fields, and its lane. A slice keeps its begin's serial number. */
void pf_give(struct pf_replay *replay, struct ev *ev, uint32_t lane, uint64_t serial);

static inline struct ev
pf_event_at(enum ev_kind kind, const struct ev_track *place, int64_t time, struct text name)
{
	return (struct ev){.kind = kind,
	    .time = time * EV_NS,
	    .process = place->process->id,
	    .track = place->id,
	    .name = name};
}

#endif
