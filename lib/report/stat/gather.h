/* Events to the groups of their subjects. */
#ifndef REPORT_STAT_GATHER_H
#define REPORT_STAT_GATHER_H

#include "report/stat/subjects.h"

/* How much of the nesting of slices is worked out. Any of it takes a sort. */
enum gather_nesting { NEST_NOTHING, NEST_FOR_SELF, NEST_FOR_INCLUSIVE };

struct gathered {
	struct subjects subjects;

	/* For advice, where there are no slices. */
	bool has_spe;
	struct buf counter_key; /* of the first counter */
};

struct gathered gathered_new(const struct stat_options *options, struct diag *diag);
void gathered_free(struct gathered *gathered);

/* What a column needs. */
enum gather_nesting gather_nesting_for(enum stat_column column);

/* `into` is complete once the sink is ended. */
MUST_USE struct ev_sink *gather_open(enum gather_nesting nesting, struct gathered *into);

#endif
