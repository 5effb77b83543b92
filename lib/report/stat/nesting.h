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

/* A group on a track. */
struct nesting_pair {
	uint32_t track;
	struct nested slice;
};

#define NESTING_SLOT_BITS 10

struct nesting_slot {
	struct nesting_pair pair;
	bool is_taken;
	uint32_t crowded_out; /* pairs that belong here, and are in the table */
};

struct nesting {
	struct subjects *subjects;
	struct buf rows; /* by track */

	/* The pairs that have a slice open: in a slot if that is free. */
	struct nesting_slot slots[1 << NESTING_SLOT_BITS];
	struct table crowded_out;

	struct nested excerpt;
	char slack[SCAN_SLACK];
};

/* For one that is zeroed. */
void nesting_start(struct nesting *nesting, struct subjects *subjects, struct diag *diag);
void nesting_free(struct nesting *nesting);

/* These three do the work of a nest_visitor's. */

static inline struct str
nesting_excerpt(struct nesting *nesting, const struct subject *subject, uint32_t group)
{
	nesting->excerpt.group = group;
	if (subject->is.kind == KIND_SLICES)
		return STR_OF(nesting->excerpt.group);
	nesting->excerpt.subject = (uint32_t)table_index(subject) + 1;
	return STR_OF(nesting->excerpt);
}

void nesting_enter(struct nesting *nesting, const struct ev_track *track, struct str excerpt,
    struct nest_slice *slice);
void nesting_leave(
    struct nesting *nesting, const struct ev_track *track, const struct nest_slice *slice);

#endif
