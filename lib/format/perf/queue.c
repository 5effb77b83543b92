#include "format/perf/queue.h"

#include "base/limits.h"

/*
 * A sample with a copy of the stack takes 8 KiB. Once a round has outgrown the CPU's caches, it is
 * quicker to read such a body again in its turn than to keep it.
 */
#define LARGE_BODY (2 * KIB)
#define LONG_ROUND MIB

void
perf_queue_add(struct perf_queue *queue, const struct perf_record *record)
{
	uint64_t time = MIN(record->trailer.time, (uint64_t)INT64_MAX);
	struct sorter **sorter = time <= queue->due_until ? &queue->due : &queue->later;
	bool is_left =
	    record->offset && record->body.len >= LARGE_BODY && queue->copied >= LONG_ROUND;
	size_t kept = is_left ? 0 : record->body.len;

	/* A later time than that is a dummy, which only puts its record last. */
	if (time < INT64_MAX)
		queue->newest = MAX(queue->newest, time);
	if (!*sorter)
		*sorter = sorter_open(SHARE_MEDIUM, queue->in->diag);
	queue->copied += kept;

	char *to = *sorter
	    ? sorter_add(*sorter, (struct sort_key){(int64_t)time}, sizeof *record + kept)
	    : NULL;
	if (to)
		put_bytes(put_bytes(to, record, sizeof *record), record->body.ptr, kept);
}

/* False with the run failed. */
static bool
read_again(struct perf_queue *queue, struct perf_record *record)
{
	struct input *in = queue->in;
	size_t len = record->body.len;
	char *to = buf_room(&queue->body, len);

	if (to && source_fill(in->source, to, len, record->offset, in->diag) < len &&
	    !in->diag->stopped)
		diag_fail(in->diag, "the file changed while it was read");
	record->body.ptr = to;
	return !in->diag->stopped;
}

bool
perf_queue_next(struct perf_queue *queue, struct perf_record *record)
{
	struct sort_key key;
	struct str stored;

	if (queue->due && sorter_next(queue->due, &key, &stored)) {
		memcpy(record, stored.ptr, sizeof *record);
		record->body.ptr = stored.ptr + sizeof *record;
		return stored.len - sizeof *record == record->body.len || read_again(queue, record);
	}

	/* Fresh memory for each round would cost more than all else. */
	*queue = (struct perf_queue){queue->in, queue->body, 0, queue->later,
	    sorter_reuse(queue->due), queue->newest, queue->newest};
	return false;
}

void
perf_queue_free(struct perf_queue *queue)
{
	sorter_close(queue->due);
	sorter_close(queue->later);
	buf_free(&queue->body);
}
