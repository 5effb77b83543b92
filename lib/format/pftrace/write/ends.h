/* The ends of the slices that have begun, the earliest first. The nester's come too late. */
#ifndef FORMAT_PFTRACE_WRITE_ENDS_H
#define FORMAT_PFTRACE_WRITE_ENDS_H

#include "base/heap.h"
#include "ev/time.h"

struct pf_end {
	ev_time time;
	uint64_t uuid;
};

/* Slices mostly nest, so that a stack keeps their ends in order. The heap has the others. */
struct pf_ends {
	struct buf stack, heap;
};

static inline bool
pf_end_is_earlier(const void *a, const void *b)
{
	return ((const struct pf_end *)a)->time < ((const struct pf_end *)b)->time;
}

static inline void
pf_ends_add(struct pf_ends *ends, ev_time time, uint64_t uuid)
{
	struct pf_end *top;

	if (ends->stack.len && BUF_LAST(&ends->stack, struct pf_end)->time < time) {
		heap_push(
		    &ends->heap, &(struct pf_end){time, uuid}, sizeof *top, pf_end_is_earlier);
	} else if ((top = BUF_NEW(&ends->stack, struct pf_end))) {
		top->time = time;
		top->uuid = uuid;
	}
}

/* Takes the earliest, unless it is after `time`. */
MUST_USE ALWAYS_INLINE bool
pf_ends_take(struct pf_ends *ends, ev_time time, struct pf_end *end)
{
	const struct pf_end *top = ends->stack.len ? BUF_LAST(&ends->stack, struct pf_end) : NULL;
	const struct pf_end *least = ends->heap.len ? BUF_ITEMS(&ends->heap, struct pf_end) : NULL;

	if (least && least->time <= time && (!top || pf_end_is_earlier(least, top))) {
		*end = *least;
		heap_pop(&ends->heap, sizeof *end, pf_end_is_earlier);
		return true;
	}
	if (!top || top->time > time)
		return false;
	*end = *top;
	BUF_POP(&ends->stack, struct pf_end);
	return true;
}

#endif
