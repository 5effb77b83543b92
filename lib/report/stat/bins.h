/* A group's values as a histogram with round edges, a row for each bin. */
#ifndef REPORT_STAT_BINS_H
#define REPORT_STAT_BINS_H

#include "report/stat/subject_figures.h"

/* All but those of the keys. */
void bins_add_headings(struct sheet *sheet, struct measure measure);

/* In these two the group must have values, which were rounded down in its histogram. */
size_t bins_count(const struct figures *figures, struct measure measure);
void bins_add_rows(
    struct sheet *sheet, const struct figures *figures, struct measure measure, struct text key);

#endif
