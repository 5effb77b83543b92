#include "format/gotrace/merge.h"

#include "base/heap.h"
#include "format/gotrace/events.h"

/* Threads that may wait for a later event. Clocks are never so far apart, so more means a gap. */
#define MOST_WAITING 256

/* How many numbers each type of event has, with its ticks. 0 for a type that is no event. */
/* clang-format off */
static const uint8_t number_counts[UINT8_MAX + 1] = {
    [GO_SAMPLE] = 5,
    [GO_PROC_COUNT] = 3, [GO_PROC_START] = 3, [GO_PROC_STOP] = 1, [GO_PROC_STEAL] = 4,
    [GO_PROC_STATUS] = 3,
    [GO_CREATE] = 4, [GO_CREATE_BLOCKED] = 4, [GO_CREATE_IN_SYSCALL] = 2,
    [GO_START] = 3, [GO_YIELD] = 3, [GO_BLOCK] = 3, [GO_UNBLOCK] = 4,
    [GO_SWITCH] = 3, [GO_SWITCH_AND_EXIT] = 3, [GO_EXIT] = 1, [GO_EXIT_IN_SYSCALL] = 1,
    [GO_SYSCALL_BEGIN] = 3, [GO_SYSCALL_END] = 1, [GO_SYSCALL_END_BLOCKED] = 1,
    [GO_STATUS] = 4, [GO_STATUS_WITH_STACK] = 5,
    [GO_PAUSE_BEGIN] = 3, [GO_PAUSE_END] = 1,
    [GO_CYCLE_ACTIVE] = 2, [GO_CYCLE_BEGIN] = 3, [GO_CYCLE_END] = 2,
    [GO_SWEEP_ACTIVE] = 2, [GO_SWEEP_BEGIN] = 2, [GO_SWEEP_END] = 3,
    [GO_ASSIST_ACTIVE] = 2, [GO_ASSIST_BEGIN] = 2, [GO_ASSIST_END] = 1,
    [GO_HEAP_SIZE] = 2, [GO_HEAP_GOAL] = 2, [GO_LABEL] = 2,
    [GO_TASK_BEGIN] = 5, [GO_TASK_END] = 3, [GO_REGION_BEGIN] = 4, [GO_REGION_END] = 4,
    [GO_LOG] = 5,
    [GO_ALLOCATIONS] = 4, 4, 2, 3, 3, 2, 3, 3, 2,
};
/* clang-format on */

/* The batches of one thread, or of the samples. */
struct cursor {
	struct go_event event; /* the next */
	struct go_thread thread;
	const struct go_batch *batch, *end;
	struct buf records; /* of the batch */
	struct str rest;
	uint64_t ticks;
	uint64_t offset; /* of the event, in the input */
};

struct entry {
	int64_t time;
	struct cursor *cursor;
};

struct merge {
	struct go_generation *generation;
	struct go_runtime *runtime;
	struct buf cursors;
	struct buf heap, waiting; /* of entries */
};

static int
by_thread(const void *first, const void *second)
{
	const struct go_batch *a = first;
	const struct go_batch *b = second;

	if (a->has_samples != b->has_samples)
		return a->has_samples ? 1 : -1;
	if (a->thread != b->thread)
		return a->thread > b->thread ? 1 : -1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool
is_earlier(const void *a, const void *b)
{
	return ((const struct entry *)a)->time < ((const struct entry *)b)->time;
}

static void
load_batch(struct merge *merge, struct cursor *cursor)
{
	cursor->records.len = 0;
	paged_file_read(&merge->generation->file, cursor->batch->records, &cursor->records);
	cursor->rest = buf_str(&cursor->records);
	cursor->ticks = cursor->batch->ticks;
}

/* False at a record that is bad or cut. */
ALWAYS_INLINE bool
take_event(const struct go_generation *generation, struct cursor *cursor)
{
	struct go_event *event = &cursor->event;
	unsigned char type = (unsigned char)*cursor->rest.ptr;
	struct str rest = str_after(cursor->rest, 1);
	uint64_t ticks;

	cursor->offset =
	    cursor->batch->offset + (uint64_t)(cursor->rest.ptr - cursor->records.data);
	if (!number_counts[type] || !wire_varint(&rest, &ticks) ||
	    !go_take_numbers(&rest, event->arguments, number_counts[type] - 1U))
		return false;
	cursor->rest = rest;
	cursor->ticks = type == GO_SAMPLE ? ticks : cursor->ticks + ticks;
	event->type = (enum go_type)type;
	event->time = go_time(generation, cursor->ticks);
	return event->time >= 0;
}

static COLD void
skip_batch(struct merge *merge, struct cursor *cursor)
{
	struct input *in = merge->generation->in;
	bool is_cut = merge->generation->is_last &&
	    cursor->batch->offset + cursor->batch->records.len == input_offset(in);

	input_at_byte(in, cursor->offset);
	if (!is_cut)
		diag_damage(in->diag, "gotrace.bad_records",
		    "an event has an unknown type, a bad number or a time out of range; skipped "
		    "the "
		    "rest of its batch");
	if (!cursor->batch->has_samples)
		go_expect_gaps(merge->runtime);
	cursor->rest.len = 0;
	cursor->thread.goroutine = 0;
}

/* Takes its next event. False if it has none. */
ALWAYS_INLINE bool
advance(struct merge *merge, struct cursor *cursor)
{
	for (;;) {
		if (!cursor->rest.len) {
			if (++cursor->batch == cursor->end)
				return false;
			load_batch(merge, cursor);
		} else if (!take_event(merge->generation, cursor)) {
			skip_batch(merge, cursor);
		} else if (cursor->event.type >= GO_ALLOCATIONS) {
			merge->runtime->allocations++;
		} else {
			return true;
		}
	}
}

static void
open_cursors(struct merge *merge)
{
	struct buf *batches = &merge->generation->batches;
	struct cursor *last = NULL;

	BUF_SORT(batches, struct go_batch, by_thread);
	BUF_EACH (const struct go_batch, batch, batches) {
		if (!last || last->thread.id != batch->thread ||
		    last->batch->has_samples != batch->has_samples) {
			if (!(last = BUF_NEW(&merge->cursors, struct cursor)))
				return;
			*last = (struct cursor){.thread = {batch->thread, 0, NO_CPU},
			    .batch = batch,
			    .records = buf_new(batches->diag)};
		}
		last->end = batch + 1;
	}
	BUF_EACH (struct cursor, cursor, &merge->cursors) {
		load_batch(merge, cursor);
		if (advance(merge, cursor))
			heap_push(&merge->heap, &(struct entry){cursor->event.time, cursor},
			    sizeof(struct entry), is_earlier);
	}
}

static void
end_waits(struct merge *merge)
{
	BUF_EACH (const struct entry, entry, &merge->waiting)
		heap_push(&merge->heap, entry, sizeof *entry, is_earlier);
	merge->waiting.len = 0;
}

/* Sets the earliest thread aside, until an event of another has been played. */
static void
put_off(struct merge *merge)
{
	BUF_PUSH(&merge->waiting, *BUF_ITEMS(&merge->heap, struct entry));
	heap_pop(&merge->heap, sizeof(struct entry), is_earlier);
	if (merge->heap.len && BUF_COUNT(&merge->waiting, struct entry) < MOST_WAITING)
		return;
	go_report_gap(merge->runtime);
	end_waits(merge);
}

void
go_merge(struct go_generation *generation, struct go_runtime *runtime)
{
	struct buf empty = buf_new(runtime->diag);
	struct merge merge = {generation, runtime, empty, empty, empty};

	open_cursors(&merge);
	while (merge.heap.len && !runtime->diag->stopped) {
		struct cursor *cursor = BUF_ITEMS(&merge.heap, struct entry)->cursor;

		input_at_byte(generation->in, cursor->offset);
		if (!runtime->has_gaps && !go_event_is_due(runtime, &cursor->event)) {
			put_off(&merge);
			continue;
		}
		go_event_play(runtime, &cursor->thread, &cursor->event);
		if (advance(&merge, cursor))
			heap_replace(&merge.heap, &(struct entry){cursor->event.time, cursor},
			    sizeof(struct entry), is_earlier);
		else
			heap_pop(&merge.heap, sizeof(struct entry), is_earlier);
		if (merge.waiting.len)
			end_waits(&merge);
	}
	BUF_EACH (struct cursor, cursor, &merge.cursors)
		buf_free(&cursor->records);
	BUFS_FREE(&merge.cursors, &merge.heap, &merge.waiting);
}
