/* Tables of groups, as gather.h fills them, written out. */
#ifndef REPORT_STAT_REPORT_H
#define REPORT_STAT_REPORT_H

#include "report/stat/groups.h"

void report_groups(
    const struct table *groups, const struct stat_options *options, struct output *out);

/* What grew most comes first. A row past the threshold is said, and makes the status an error. */
void report_comparison(const struct table *before, const struct table *after,
    const struct stat_options *options, struct output *out);

#endif
