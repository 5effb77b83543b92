/* What nesting takes from groups: a child's time from self, and a recursion's from the total. */
#ifndef REPORT_STAT_NESTING_H
#define REPORT_STAT_NESTING_H

#include "report/stat/subjects.h"
#include "timeline/nester.h"

/* What is sorted of a slice. */
struct nested {
	uint32_t group; /* NO_GROUP for a slice that only takes time from its parent */
	uint32_t subject; /* 0 for the slices of work, or else 1 plus its index */
};

/* Makes `store` hold a slice's excerpt, and returns that. `store` needs slack. */
static inline struct str
nesting_excerpt(struct nested *store, const struct subject *subject, uint32_t group)
{
	store->group = group;
	if (subject->is.kind == KIND_SLICES)
		return STR_OF(store->group);
	store->subject = (uint32_t)table_index(subject) + 1;
	return STR_OF(*store);
}

/*
 * A visitor for some tracks, which adds to the groups at its end. NULL with the diag failed.
 * `watcher` may be NULL. It enters each slice of work with its group's key, and each that was drawn
 * for samples with none; and it is ended in any case.
 */
MUST_USE struct nest_visitor *nesting_open(
    struct subjects *subjects, struct nest_visitor *watcher, struct diag *diag);

#endif
