/* The tree of all stacks, each with its self time. */
#ifndef FORMAT_FOLD_STACKS_H
#define FORMAT_FOLD_STACKS_H

#include "ev/time.h"
#include "format/fold/frames.h"
#include "io/output.h"

struct stack {
	ev_time self;
	uint32_t depth; /* in slices */
	uint32_t first_child; /* set for writing */
};

/* `stacks` is a table of struct stack. `parent` is NULL at the top. NULL without memory. */
MUST_USE struct stack *stacks_add(struct table *stacks, const struct stack *parent, uint32_t frame);

/* Each stack that has time, before those that continue it; siblings go by their bytes. */
void stacks_write(struct table *stacks, const struct frames *frames, struct output *out);

#endif
