/* The events of all threads in one order: by their turns where they have those, and else by time.
 */
#ifndef FORMAT_GOTRACE_MERGE_H
#define FORMAT_GOTRACE_MERGE_H

#include "format/gotrace/generation.h"
#include "format/gotrace/runtime.h"

void go_merge(struct go_generation *generation, struct go_runtime *runtime);

#endif
