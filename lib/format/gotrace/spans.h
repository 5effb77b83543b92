/* The slices that are not scheduling: regions, and the work of the collector. */
#ifndef FORMAT_GOTRACE_SPANS_H
#define FORMAT_GOTRACE_SPANS_H

#include "format/gotrace/runtime.h"

/*
 * Begins `span` in `slot`, and loses any that is there. The caller gives its name and its place,
 * whose texts must last. If it lacks its start, it is taken to begin with the trace.
 */
void go_span_begin(struct go_runtime *runtime, struct go_span *slot, struct go_span span);

/* These empty the slot. The first counts an end that has no begin. */
void go_span_end(struct go_runtime *runtime, struct go_span *slot, struct text arguments);
void go_span_lose(struct go_runtime *runtime, struct go_span *slot);

/* A span on a goroutine's track. */
struct go_span go_span_of(const struct goroutine *goroutine, struct text name);

void go_region_begin(
    struct go_runtime *runtime, struct goroutine *goroutine, uint64_t task, struct text name);
void go_region_end(
    struct go_runtime *runtime, struct goroutine *goroutine, uint64_t task, struct text name);

#endif
