/*
 * Perfetto's events only list flow ids: whether one starts a flow depends on all that came before.
 * Sorting the uses by id settles that without a table of the flows that never end.
 */
#ifndef FORMAT_PFTRACE_READ_FLOWS_H
#define FORMAT_PFTRACE_READ_FLOWS_H

#include "format/pftrace/read/replay.h"

/* Keeps each pf_flow of an event. Call it in time order. */
void pf_flows_add(struct pf_replay *replay, struct sorter *uses, struct str flows,
    const struct ev *bearer, uint32_t lane);

/* Gives out the starts, steps and finishes. */
void pf_flows_join(struct pf_replay *replay, struct sorter *uses);

#endif
