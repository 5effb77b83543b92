/* The events that a task_output has held, straight to lines of ev text, for twice the speed. */
#ifndef KERNEL_TASK_LINES_H
#define KERNEL_TASK_LINES_H

#include "ev/whole_line.h"
#include "timeline/tasks.h"

struct task_lines {
	struct buf spellings; /* by task */
	struct recent_time recent;
};

/* False if the record is left to the general way. The tasks must not change from now on. */
MUST_USE bool task_lines_put(
    struct task_lines *lines, const struct tasks *tasks, struct text record, struct output *out);

#endif
