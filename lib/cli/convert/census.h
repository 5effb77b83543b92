/* How much of each sort a trace holds, to tell whether a conversion of it holds as much. */
#ifndef CLI_CONVERT_CENSUS_H
#define CLI_CONVERT_CENSUS_H

#include "base/table.h"
#include "ev/sample.h"

/* In the order in which a lack is worth telling. */
enum census_sort {
	CENSUS_SLICES,
	CENSUS_TIMED_SAMPLES,
	CENSUS_WEIGHT,
	CENSUS_SAMPLE_VALUES,
	CENSUS_SOURCES,
	CENSUS_INSTANTS,
	CENSUS_COUNTER_VALUES,
	CENSUS_FLOWS,
	CENSUS_ARGUMENTS,
	CENSUS_FACTS,
	CENSUS_SORTS
};

/* A sink that counts, and needs no end. */
struct census {
	struct ev_sink sink;
	int128 counts[CENSUS_SORTS];
	struct table kinds; /* of sample: what was sampled, and its unit */
	struct table threads; /* that have samples */
	struct buf scratch, key;
};

struct census census_new(struct diag *diag);
void census_free(struct census *census);

bool census_is_empty(const struct census *census);

/* What `copy` has less of than `original`, such as "slices"; or NULL. */
const char *census_lack(const struct census *copy, const struct census *original);

#endif
