#include "format/perf/events.h"

#include "ev/fields.h"

void
perf_finish_stack(struct ev_stack *stack, const struct perf_weight *weight, uint32_t cpu)
{
	if (weight->has_period)
		ev_stack_finish(stack, weight->event, weight->period * EV_WEIGHT_ONE,
		    weight->is_time ? EV_UNIT_TIME : TEXT("events"));
	else
		ev_stack_finish(stack, weight->event, EV_WEIGHT_ONE, EV_UNIT_SAMPLES);
	if (cpu != NO_ID)
		ev_add_uint(&stack->fields, TEXT("cpu"), cpu);
}

void
perf_count_loss(struct diag *diag, uint64_t count)
{
	diag_tally(diag, DIAG_WARNING, "perf.lost_samples", count,
	    "the kernel dropped a sample; give perf record a larger -m or a lower -F");
}

void
perf_put_loss(
    struct ev_sink *sink, const struct perf_origin *origin, uint64_t count, struct buf *scratch)
{
	perf_count_loss(scratch->diag, count);
	scratch->len = 0;
	ev_add_attr(scratch, TEXT("cat"), TEXT(EV_LOSS_CATEGORY));
	if (origin->cpu != NO_ID)
		ev_add_uint(scratch, TEXT("cpu"), origin->cpu);
	ev_add_text(scratch, TEXT("why"), TEXT("kernel"));
	ev_add_uint(scratch, TEXT("records"), count);
	ev_put(sink,
	    &(struct ev){origin->time, 0, origin->process, origin->track, TEXT(EV_LOSS_NAME),
		text_in(scratch), EV_INSTANT});
}
