/* evview with no terminal. */
#ifndef CLI_VIEWER_PRINT_H
#define CLI_VIEWER_PRINT_H

#include "cli/viewer/trace.h"

/* Writes the timeline, or for a profile with no times the flame graph; nothing if it meets damage.
 */
void view_print(struct trace *trace, const struct view_options *options, struct output *out);

#endif
