/* Finding the tests that match nothing in a trace, which are often typing errors. */
#ifndef FILTER_CUT_UNMATCHED_H
#define FILTER_CUT_UNMATCHED_H

#include "index/index.h"
#include "select/key_search.h"
#include "select/selection.h"

struct unmatched {
	struct selection *selection;
	size_t count; /* while it is not 0, each event must be shown */
	uint16_t tests[MOST_TESTS]; /* their indexes, in order */
	struct buf tracks_seen; /* a bool for each */
	struct key_search search;
	struct index
	    *index; /* which knows the tracks and names of events that are not seen; or NULL */
};

struct unmatched unmatched_new(struct selection *selection);
void unmatched_free(struct unmatched *unmatched);

/* Takes each event of the input, kept or not. */
void unmatched_see(struct unmatched *unmatched, const struct ev *ev);

void unmatched_report(struct unmatched *unmatched);

#endif
