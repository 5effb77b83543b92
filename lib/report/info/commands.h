/* What to run next. */
#ifndef REPORT_INFO_COMMANDS_H
#define REPORT_INFO_COMMANDS_H

#include "report/info/findings.h"

/* Appends two to four lines, and returns how many rows of the screen they take. */
size_t commands_add(
    const struct findings *findings, const struct info_input *input, struct buf *to);

#endif
