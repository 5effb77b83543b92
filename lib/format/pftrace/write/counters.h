/* C lines as the values of counter tracks, one for each series. */
#ifndef FORMAT_PFTRACE_WRITE_COUNTERS_H
#define FORMAT_PFTRACE_WRITE_COUNTERS_H

#include "format/pftrace/write/args.h"
#include "format/pftrace/write/tracks.h"

void pf_write_counter(struct pf_descriptors *descriptors, struct pf_args *args,
    const struct ev_track *track, const struct ev *ev, uint64_t time);

#endif
