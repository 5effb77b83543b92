/* The events that perf.data and the text of perf script both give. */
#ifndef FORMAT_PERF_EVENTS_H
#define FORMAT_PERF_EVENTS_H

#include "ev/sample.h"
#include "format/perf/record.h"

struct perf_origin {
	ev_time time;
	uint32_t pid, tid, cpu; /* or PERF_NONE */
	struct text process, track, name; /* the thread's; each may be empty */
};

/* What was sampled, and how much of it a sample stands for. */
struct perf_weight {
	struct text event;
	bool is_time, has_period;
	uint64_t period;
};

/* Ends a stack, and says on which CPU it was seen. More arguments may follow. */
void perf_finish_stack(struct ev_stack *stack, const struct perf_weight *weight, uint32_t cpu);

static inline void
perf_put_sample(
    struct ev_sink *sink, const struct ev_stack *stack, const struct perf_origin *origin)
{
	struct ev ev = ev_stack_event(stack, origin->time, origin->process, origin->track);

	ev_put(sink, &ev);
}

/* Counts samples that the kernel dropped. */
void perf_count_loss(struct diag *diag, uint64_t count);

/* The same, with a mark where it happened. */
void perf_put_loss(
    struct ev_sink *sink, const struct perf_origin *origin, uint64_t count, struct buf *scratch);

#endif
