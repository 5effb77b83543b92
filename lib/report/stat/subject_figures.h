/* A subject's groups by column: the figures, their units and their headings. */
#ifndef REPORT_STAT_SUBJECT_FIGURES_H
#define REPORT_STAT_SUBJECT_FIGURES_H

#include "report/stat/subjects.h"

/* The sums of all groups, for shares. No time or weight is in them twice. */
struct whole {
	double amount, count;
};

struct whole subject_whole(const struct subject *subject);

/* Whether some group's total is more than its inclusive figure, as in recursion. */
static inline bool
subject_total_overstates(const struct subject *subject)
{
	return subject->is.kind != KIND_SAMPLES && subject->groups.to_inclusive.len;
}

/* The column that orders the rows. */
enum stat_column subject_column(const struct subject *subject, const struct stat_options *options);

int128 subject_figure(const struct subject *subject, const struct figures *figures,
    enum stat_column column, struct whole whole);

struct measure subject_measure(
    const struct subject *subject, const struct stat_options *options, enum stat_column column);

#endif
