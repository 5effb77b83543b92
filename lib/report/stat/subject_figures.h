/* A subject's groups by column: the figures, their units and their headings. */
#ifndef REPORT_STAT_SUBJECT_FIGURES_H
#define REPORT_STAT_SUBJECT_FIGURES_H

#include "report/stat/subjects.h"

/* For a group that has no such figure. It is less than any that there is. */
#define NO_FIGURE (-((int128)1 << 126))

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

/* As a figure in UNIT_PERCENT. */
int128 share_of(int128 part, double whole);

/* How a column's figures are written. */
struct measure {
	enum unit unit;
	struct text unit_name; /* for the heading, if the figures do not show it */
};

struct measure subject_measure(
    const struct subject *subject, const struct stat_options *options, enum stat_column column);

void measure_add_heading(struct sheet *sheet, const char *name, struct measure measure);

#endif
