/*
 * The weights around the function that the user named. As in pprof, a stack counts once for each
 * row however often recursion repeats that, and a function is not its own caller.
 */
#ifndef REPORT_TREE_RELATIONS_H
#define REPORT_TREE_RELATIONS_H

#include "report/tree/weights.h"

enum relation { IS_FUNCTION, IS_CALLER, IS_CALLEE, IS_LINE, RELATIONS };

struct related {
	struct weight_pair total, self;
	struct text name; /* of a line, its source */
	size_t open; /* while the tree is walked */
};

/*
 * Fills in arrays of struct related, the largest first, whose texts last as long as the tree. If
 * several functions match, there are only those. If none does, the run fails.
 */
void relations_find(const struct weights *weights, const struct selector *selector, bool has_lines,
    struct buf lists[RELATIONS]);

#endif
