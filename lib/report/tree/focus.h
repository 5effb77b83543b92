/* One function on one screen: its callers, its callees and its hot lines. */
#ifndef REPORT_TREE_FOCUS_H
#define REPORT_TREE_FOCUS_H

#include "report/tree/weights.h"

/* `has_lines` says that a frame's line is the one that ran, and not where its function starts. */
void focus_write(const struct weights *weights, const struct tree_options *options, bool has_lines,
    struct output *out);

#endif
