/* Events to a table of groups. */
#ifndef REPORT_STAT_GATHER_H
#define REPORT_STAT_GATHER_H

#include "report/stat/groups.h"

/* `groups`, from groups_new(), is complete once the sink is ended. */
MUST_USE struct ev_sink *gather_open(
    const struct stat_options *options, bool self_times, struct table *groups, struct diag *diag);

#endif
