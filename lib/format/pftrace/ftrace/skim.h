/*
 * A quick look at a bundle that can be read again. If all of it is usual and sound, its place in
 * the file is enough to keep, and its runs are made when the merge comes to its earliest event.
 */
#ifndef FORMAT_PFTRACE_FTRACE_SKIM_H
#define FORMAT_PFTRACE_FTRACE_SKIM_H

#include "format/pftrace/ftrace/reader.h"

/* The times of the events that are to be played. */
struct skimmed {
	int64_t earliest; /* INT64_MAX for none */
	uint64_t last; /* of those that are not compact */
};

/* Consumes the events that the rest of a bundle starts with. False if one is not usual. */
MUST_USE bool pf_skim_events(struct pf_ftrace *ftrace, struct str *rest,
    const struct pf_sequence *sequence, struct skimmed *times);

MUST_USE bool pf_skim_columns(
    const struct columns *columns, size_t name_count, struct skimmed *times);

#endif
