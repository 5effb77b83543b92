/* The events that perf.data and the text of perf script both give. */
#ifndef FORMAT_PERF_EVENTS_H
#define FORMAT_PERF_EVENTS_H

#include "ev/sample.h"
#include "format/perf/record.h"
#include "timeline/tasks.h"

struct perf_origin {
	ev_time time;
	uint32_t cpu; /* or NO_ID */
	struct task *task; /* NULL if it has no tid */
	struct text process, track; /* each may be empty */
};

static inline struct perf_origin
perf_origin_of(ev_time time, uint32_t cpu, struct task *task)
{
	return (struct perf_origin){
	    time, cpu, task, task_id(task ? task->process : NULL), task_id(task)};
}

/* What was sampled, and how much of it a sample stands for. */
struct perf_weight {
	struct text event;
	bool is_time, has_period;
	uint64_t period;
};

/* The event of perf record --off-cpu, whose period is the nanoseconds that a thread slept. */
static inline bool
perf_is_off_cpu(struct text event)
{
	return str_starts(text_str(event), STR("offcpu-time"));
}

/* When a sleep began. perf gives the time of its end; or for a sum of sleeps, a dummy. */
static inline ev_time
perf_sleep_start(ev_time time, uint64_t period, ev_time latest)
{
	return MAX((time > EV_TIME_MAX ? latest : time) - period * EV_NS, 0);
}

/* Ends a stack, and says on which CPU it was seen. More arguments may follow. */
void perf_finish_stack(struct ev_stack *stack, const struct perf_weight *weight, uint32_t cpu);

static inline void
perf_put_sample(
    struct ev_sink *sink, const struct ev_stack *stack, const struct perf_origin *origin)
{
	struct ev ev = ev_stack_event(stack, origin->time, origin->process, origin->track);

	if (origin->task)
		task_use(origin->task);
	ev_put(sink, &ev);
}

/* Counts samples that the kernel dropped. */
void perf_count_loss(struct diag *diag, uint64_t count);

/* The same, with a mark where it happened. */
void perf_put_loss(
    struct ev_sink *sink, const struct perf_origin *origin, uint64_t count, struct buf *scratch);

#endif
