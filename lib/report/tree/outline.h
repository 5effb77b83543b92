/* A call tree as rows, the heaviest first, with as many branches as there is room for. */
#ifndef REPORT_TREE_OUTLINE_H
#define REPORT_TREE_OUTLINE_H

#include "report/tree/weights.h"

void outline_write(
    const struct weights *weights, const struct tree_options *options, struct output *out);

#endif
