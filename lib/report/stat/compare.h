/* Runs before a change against runs after it, by one column. Each side goes by its median. */
#ifndef REPORT_STAT_COMPARE_H
#define REPORT_STAT_COMPARE_H

#include "report/stat/gather.h"
#include "report/stat/subject_figures.h"

struct comparison {
	const struct stat_options *options;
	bool by_share; /* of each run's whole */
	size_t runs_before;

	struct gathered latest;
	/* What the first run that had any groups measured. It has only the open slices of all. */
	struct subject subject;
	struct buf type, unit;
	enum stat_column column;
	bool total_overstates; /* in some run */

	struct interner keys;
	struct buf runs; /* of struct buf, each of int128 by key */
	struct buf sorted; /* one key's figures */
};

/* A group fails if it grew by more than both. */
struct threshold {
	int128 percent; /* 1% is FIGURE_ONE */
	int128 least_growth; /* in the unit of comparison_measure() */
};

/* The options must outlast it. */
struct comparison comparison_new(
    const struct stat_options *options, bool by_share, size_t runs_before, struct diag *diag);
void comparison_free(struct comparison *comparison);

/* For each run, those before first: feed and end the sink, then call comparison_take_run(). */
MUST_USE struct ev_sink *comparison_open_run(struct comparison *comparison);
void comparison_take_run(struct comparison *comparison, const char *name);

struct measure comparison_measure(const struct comparison *comparison);

/* What grew most comes first. */
void comparison_write(
    struct comparison *comparison, const struct sheet_options *form, struct output *out);

/* A group past the threshold is named, and makes the status an error. So does having no groups. */
void comparison_check(struct comparison *comparison, struct threshold threshold);

#endif
