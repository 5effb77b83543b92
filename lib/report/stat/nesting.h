/* What nesting takes from groups: a child's time from self, and a recursion's from the total. */
#ifndef REPORT_STAT_NESTING_H
#define REPORT_STAT_NESTING_H

#include "order/nester.h"
#include "report/stat/subjects.h"

/* What is sorted of a slice. */
struct nested {
	uint32_t group; /* NO_GROUP for a slice that only takes time from its parent */
	uint32_t kind;
};

struct nesting {
	struct subjects *subjects;
	struct buf rows; /* by track */

	/* The pairs of a track and a group that have a slice open: in a slot if that is free. */
	struct buf slots;
	struct table crowded_out;

	struct nested digest;
	char slack[SCAN_SLACK];
};

struct nesting nesting_new(struct subjects *subjects, struct diag *diag);
void nesting_free(struct nesting *nesting);

/* These three do the work of a nest_visitor's. */

static inline struct str
nesting_digest(struct nesting *nesting, enum subject_kind kind, uint32_t group)
{
	nesting->digest = (struct nested){group, kind};
	return kind == SUBJECT_SLICES ? STR_OF(nesting->digest.group) : STR_OF(nesting->digest);
}

void nesting_enter(struct nesting *nesting, const struct ev_track *track, struct str digest,
    struct nest_slice *slice);
void nesting_leave(
    struct nesting *nesting, const struct ev_track *track, const struct nest_slice *slice);

#endif
