#include "format/spe/timeline.h"

struct spe_timeline
spe_timeline_new(struct diag *diag)
{
	struct spe_queue empty = {buf_new(diag)};

	return (struct spe_timeline){empty, empty, empty, .running = NO_ID, .seen_tid = NO_ID};
}

void
spe_timeline_free(struct spe_timeline *timeline)
{
	BUFS_FREE(&timeline->runs.items, &timeline->breaks.items, &timeline->switches.items);
}

static size_t
queue_size(const struct spe_queue *queue)
{
	return queue->items.len - queue->taken;
}

static void
enqueue(struct spe_queue *queue, struct str item)
{
	size_t size = queue_size(queue);

	if (queue->taken > size) {
		memmove(queue->items.data, queue->items.data + queue->taken, size);
		queue->items.len = size;
		queue->taken = 0;
	}
	buf_add(&queue->items, item);
}

static void
see_thread(struct spe_timeline *timeline, uint32_t tid)
{
	if (tid == NO_ID)
		return;
	timeline->shared |= timeline->seen_tid != NO_ID && timeline->seen_tid != tid;
	timeline->seen_tid = tid;
}

void
spe_timeline_add_run(struct spe_timeline *timeline, struct spe_run run, bool truncated)
{
	struct spe_break restart = {run.start, run.time, false};
	struct spe_break truncation = {run.end, run.time, true};

	see_thread(timeline, run.tid);
	if (timeline->shared)
		run.tid = NO_ID;
	if (timeline->restarted)
		enqueue(&timeline->breaks, STR_OF(restart));
	if (truncated)
		enqueue(&timeline->breaks, STR_OF(truncation));
	if (run.end > run.start) {
		enqueue(&timeline->runs, STR_OF(run));
		timeline->announced = run.end;
	}
	timeline->latest = MAX(timeline->latest, run.time);
	timeline->seen_tid = NO_ID;
	timeline->shared = timeline->restarted = false;
}

void
spe_timeline_switch(struct spe_timeline *timeline, uint64_t time, uint32_t from, uint32_t to)
{
	struct spe_switch change = {time, to};
	bool repeats = queue_size(&timeline->switches) &&
	    BUF_LAST(&timeline->switches.items, struct spe_switch)->tid == to;

	see_thread(timeline, from);
	see_thread(timeline, to);
	timeline->latest = MAX(timeline->latest, time);
	if (!repeats)
		enqueue(&timeline->switches, STR_OF(change));
}

void
spe_timeline_restart(struct spe_timeline *timeline, uint64_t time, uint32_t tid)
{
	spe_timeline_switch(timeline, time, NO_ID, tid);
	timeline->restarted = true;
	timeline->shared = false;
}

void
spe_timeline_lose_track(struct spe_timeline *timeline)
{
	struct spe_switch change = {timeline->latest + 1, NO_ID};

	timeline->shared = true;
	enqueue(&timeline->switches, STR_OF(change));
}

size_t
spe_timeline_size(const struct spe_timeline *timeline)
{
	return queue_size(&timeline->runs) + queue_size(&timeline->breaks) +
	    queue_size(&timeline->switches);
}

static void
halve(struct spe_queue *queue, size_t item_size)
{
	queue->taken += (queue_size(queue) / item_size + 1) / 2 * item_size;
}

void
spe_timeline_halve(struct spe_timeline *timeline)
{
	if (queue_size(&timeline->switches))
		timeline->running = NO_ID;
	halve(&timeline->runs, sizeof(struct spe_run));
	halve(&timeline->switches, sizeof(struct spe_switch));
}
