/* Events to folded stacks: a line for each stack, with its self time in nanoseconds. */
#ifndef FORMAT_FOLD_FOLD_H
#define FORMAT_FOLD_FOLD_H

#include "ev/ev.h"

#define FOLD_DEFAULT_DEPTH 4096

struct fold_options {
	size_t budget; /* for sorting */
	uint64_t depth; /* the time of deeper slices goes to their ancestor at this depth */
	bool processes, tracks; /* as the first frames of each stack */
	bool async;
};

format_probe fold_probe;

/* Memory grows with the number of different names and stacks. */
MUST_USE ev_encoder fold_open;

#endif
