/* The formats of tracepoints, which a recording copies from the kernel's tracing folder. */
#ifndef FORMAT_PERF_TRACEPOINTS_H
#define FORMAT_PERF_TRACEPOINTS_H

#include "format/perf/attrs.h"

/* Gives "SYSTEM:NAME" to each tracepoint that has no name yet. The data may be cut. */
void perf_name_tracepoints(struct perf_attrs *attrs, struct str tracing_data);

#endif
