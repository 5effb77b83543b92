/*
 * Finding the patterns and conditions that match nothing in a trace, which are often typing errors.
 */
#ifndef FILTER_CUT_UNMATCHED_H
#define FILTER_CUT_UNMATCHED_H

#include "select/select.h"

struct unmatched {
	struct selection *selection;
	size_t count; /* while it is not 0, each event must be shown */
	bool matched[MOST_PATTERNS];
	enum { NO_SUCH_KEY, NO_SUCH_VALUE, PASSED } found[MOST_CONDITIONS];
	struct buf tracks_seen; /* a bool for each */
};

struct unmatched unmatched_new(struct selection *selection);
void unmatched_free(struct unmatched *unmatched);

/* Takes each event of the input, kept or not. */
void unmatched_see(struct unmatched *unmatched, const struct ev *ev);

void unmatched_report(const struct unmatched *unmatched);

#endif
