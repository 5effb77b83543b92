/*
 * Steps can run side by side, so a step's idle time and overlap depend on all work of its device.
 * Each is the growth of one of the device's running totals, between edges of the step's own work.
 */
#include "report/gpu/totals.h"

#include "base/heap.h"

struct edge {
	ev_time time;
	struct usage *step;
	int sign;
};

struct totals
totals_new(bool by_step, struct diag *diag)
{
	return (struct totals){
	    by_step, buf_new(diag), table_new(sizeof(struct usage), diag), NULL, buf_new(diag)};
}

void
totals_free(struct totals *totals)
{
	table_free(&totals->steps);
	BUFS_FREE(&totals->wholes, &totals->edges);
}

struct usage *
totals_find(struct totals *totals, uint32_t device, uint64_t step)
{
	uint64_t key[] = {device, step};

	return step == NO_NUMBER ? &BUF_ITEMS(&totals->wholes, struct usage)[device]
				 : table_find(&totals->steps, STR_OF(key));
}

static bool
is_earlier(const void *a, const void *b)
{
	return ((const struct edge *)a)->time < ((const struct edge *)b)->time;
}

/* All work that starts before the time must have been added. */
static inline void
pass_edges(struct totals *totals, ev_time time)
{
	const struct edge *edge = BUF_ITEMS(&totals->edges, struct edge);

	while (totals->edges.len && edge->time <= time) {
		const struct usage *whole = totals_find(totals, edge->step->device, NO_NUMBER);

		edge->step->overlap +=
		    edge->sign * busy_time_until(&whole->classes[WORK_COMPUTE], edge->time);
		heap_pop(&totals->edges, sizeof *edge, is_earlier);
	}
}

static void
add_edges(struct totals *totals, struct usage *step, const struct work *work)
{
	ev_time covered = step->count ? step->classes[WORK_COMMUNICATION].end : work->start;
	struct edge start = {MAX(work->start, covered), step, -1};
	struct edge end = {work->end, step, 1};

	if (start.time < end.time) {
		heap_push(&totals->edges, &start, sizeof start, is_earlier);
		heap_push(&totals->edges, &end, sizeof end, is_earlier);
	}
}

static void
add_to_step(struct totals *totals, const struct work *work, ev_time gap, ev_time device_idle)
{
	uint64_t key[] = {work->device, work->step};
	struct usage *step = totals->latest_step;

	if (!step || step->device != work->device || step->step != work->step)
		step = totals->latest_step = table_add(&totals->steps, STR_OF(key), NULL);
	if (!step)
		return;
	step->step = work->step;

	/* Work with no step lies around all the steps, so no idle time is its own. */
	if (work->step != NO_NUMBER && !step->count) {
		step->idle_before = gap;
		step->earlier_idle = device_idle;
	} else if (work->step != NO_NUMBER) {
		step->idle = device_idle - step->earlier_idle;
	}
	if (work->class == WORK_COMMUNICATION)
		add_edges(totals, step, work);
	usage_add(step, work);
}

void
totals_add(struct totals *totals, const struct work *work)
{
	struct usage *whole = totals_of_device(totals, work->device);

	if (!whole)
		return;

	ev_time gap = usage_gap(whole, work->start);
	whole->idle += gap;
	pass_edges(totals, work->start);
	usage_add(whole, work);
	if (totals->by_step)
		add_to_step(totals, work, gap, whole->idle);
}

static int
by_step_then_device(const void *a, const void *b)
{
	const struct usage *left = *(const struct usage *const *)a;
	const struct usage *right = *(const struct usage *const *)b;

	if (left->step != right->step)
		return left->step < right->step ? -1 : 1;
	return (left->device > right->device) - (left->device < right->device);
}

void
totals_finish(struct totals *totals, struct buf *wholes, struct buf *steps)
{
	pass_edges(totals, EV_TIME_MAX);
	BUF_EACH (struct usage, whole, &totals->wholes) {
		void *pointer = whole;

		whole->step = NO_NUMBER;
		whole->overlap = usage_time(whole, WORK_COMPUTE) +
		    usage_time(whole, WORK_COMMUNICATION) - whole->compute_or_communication.total;
		if (whole->count)
			BUF_PUSH(wholes, pointer);
	}
	buf_add(steps, buf_str(&totals->steps.entries));
	BUF_SORT(steps, void *, by_step_then_device);
}
