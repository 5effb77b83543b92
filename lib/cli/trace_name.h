/* Naming a file after the trace that it comes from. */
#ifndef CLI_TRACE_NAME_H
#define CLI_TRACE_NAME_H

#include "base/buf.h"

/* Appends the path of a file less its suffixes, or of a folder by its own name even for ".". */
void trace_add_stem(struct buf *to, const char *path);

#endif
