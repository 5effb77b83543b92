#include "order/sweep.h"

#include "base/heap.h"
#include "order/event_key.h"

struct record {
	ev_time end;
	uint64_t tag;
} __attribute__((packed));

bool
sweep_open(struct sweep *sweep, size_t budget, struct diag *diag)
{
	*sweep = (struct sweep){.starts = sorter_open(budget, diag), .ends = buf_new(diag)};
	return sweep->starts != NULL;
}

void
sweep_free(struct sweep *sweep)
{
	sorter_close(sweep->starts);
	sweep->starts = NULL;
	buf_free(&sweep->ends);
}

void
sweep_add(struct sweep *sweep, ev_time start, ev_time end, uint64_t tag)
{
	struct record record = {end, tag};
	char *to = sorter_add(sweep->starts, sort_key_of_time(start, 0), sizeof record);

	if (to)
		memcpy(to, &record, sizeof record);
}

static bool
read_start(struct sweep *sweep)
{
	struct record record;
	struct sort_key key;
	struct str bytes;

	if (!sorter_next(sweep->starts, &key, &bytes))
		return false;
	memcpy(&record, bytes.ptr, sizeof record);
	sweep->next_start =
	    (struct sweep_edge){time_of_sort_key(key), record.end, record.tag, true};
	return true;
}

static bool
is_earlier(const void *a, const void *b)
{
	return ((const struct sweep_edge *)a)->time < ((const struct sweep_edge *)b)->time;
}

bool
sweep_next(struct sweep *sweep, struct sweep_edge *edge)
{
	const struct sweep_edge *first_end = BUF_ITEMS(&sweep->ends, struct sweep_edge);

	if (!sweep->has_next_start)
		sweep->has_next_start = read_start(sweep);
	if (sweep->ends.len &&
	    (!sweep->has_next_start || first_end->time <= sweep->next_start.time)) {
		*edge = *first_end;
		heap_pop(&sweep->ends, sizeof *edge, is_earlier);
		return true;
	}
	if (!sweep->has_next_start)
		return false;
	*edge = sweep->next_start;
	sweep->has_next_start = false;

	struct sweep_edge end = {edge->other_end, edge->time, edge->tag, false};
	heap_push(&sweep->ends, &end, sizeof end, is_earlier);
	return true;
}
