/* A selector at work on one thread, once the names of processes and tracks are known. */
#ifndef SELECT_SELECTION_H
#define SELECT_SELECTION_H

#include "select/selector.h"

struct selection {
	const struct selector *selector;
	struct ev_tracks *tracks; /* the owner's. It needs names only if selector_needs_names() */
	bool needs_names;
	struct buf verdicts; /* a byte for each track */
	struct buf scratch;
};

struct selection selection_new(
    const struct selector *selector, struct ev_tracks *tracks, struct diag *diag);
void selection_free(struct selection *selection);

/* The rest of the verdict on an event for which selector_passes() holds. */
bool selection_keeps_place(struct selection *selection, const struct ev *ev);

/* The whole verdict, on any event but an end. */
static inline bool
selection_keeps(struct selection *selection, const struct ev *ev)
{
	const struct selector *selector = selection->selector;

	return (!selection->needs_names || selection_keeps_place(selection, ev)) &&
	    (!selector_thins_tracks(selector) ||
		selector_passes(selector, EVERY_KEY, ev, &selection->scratch));
}

#endif
