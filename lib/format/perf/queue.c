#include "format/perf/queue.h"

void
perf_queue_add(struct perf_queue *queue, const struct perf_record *record)
{
	uint64_t time = MIN(record->trailer.time, (uint64_t)INT64_MAX);
	struct sorter **sorter = time <= queue->due_until ? &queue->due : &queue->later;

	/* A later time than that is a dummy, which only puts its record last. */
	if (time < INT64_MAX)
		queue->newest = MAX(queue->newest, time);
	if (!*sorter)
		*sorter = sorter_open(SHARE_MEDIUM, queue->diag);

	char *to = *sorter ? sorter_add(*sorter, (struct sort_key){(int64_t)time},
				 sizeof *record + record->body.len)
			   : NULL;
	if (to)
		put_bytes(
		    put_bytes(to, record, sizeof *record), record->body.ptr, record->body.len);
}

bool
perf_queue_next(struct perf_queue *queue, struct perf_record *record)
{
	struct sort_key key;
	struct str stored;

	if (queue->due && sorter_next(queue->due, &key, &stored)) {
		memcpy(record, stored.ptr, sizeof *record);
		record->body = str_after(stored, sizeof *record);
		return true;
	}

	/* Fresh memory for each round would cost more than all else. */
	*queue = (struct perf_queue){
	    queue->diag, queue->later, sorter_reuse(queue->due), queue->newest, queue->newest};
	return false;
}

void
perf_queue_free(struct perf_queue *queue)
{
	sorter_close(queue->due);
	sorter_close(queue->later);
}
