#include "store/run_merge.h"

#include "base/heap.h"

struct contender {
	int64_t major;
	struct cursor *cursor;
};

static NOINLINE bool
read_more(const struct merge *merge, struct cursor *cursor, size_t len)
{
	struct buf *window = &cursor->window;

	if (cursor->offset == cursor->end)
		return false;
	window->len = cursor->rest.len;
	if (window->len)
		memmove(window->data, cursor->rest.ptr, window->len);
	if (len > window->capacity && !buf_resize(window, len))
		return false;

	size_t more = (size_t)MIN(window->capacity - window->len, cursor->end - cursor->offset);
	if (!scratch_read(
		&merge->file, window->data + window->len, more, cursor->offset, window->diag))
		return false;
	window->len += more;
	cursor->offset += more;
	cursor->rest = buf_str(window);
	return window->len >= len;
}

ALWAYS_INLINE bool
holds(const struct merge *merge, struct cursor *cursor, size_t len)
{
	return cursor->rest.len >= len || read_more(merge, cursor, len);
}

ALWAYS_INLINE bool
has_record(const struct merge *merge, struct cursor *cursor)
{
	return holds(merge, cursor, RECORD_HEAD_SIZE) &&
	    holds(merge, cursor, record_at(cursor->rest.ptr).len);
}

ALWAYS_INLINE bool
before(const void *left, const void *right)
{
	const struct contender *a = left;
	const struct contender *b = right;

	if (a->major != b->major)
		return a->major < b->major;

	struct sort_key of_a = record_key(a->cursor->rest.ptr);
	struct sort_key of_b = record_key(b->cursor->rest.ptr);
	return a->cursor < b->cursor ? !key_before(of_b, of_a) : key_before(of_a, of_b);
}

/* NULL with the run failed, or for a count of 0. */
static struct cursor *
make_cursors(struct merge *merge, struct scratch file, size_t count, struct diag *diag)
{
	*merge = (struct merge){file, buf_new(diag), buf_new(diag)};
	if (!count || diag->stopped || !BUF_SLOT(&merge->cursors, struct cursor, count - 1))
		return NULL;
	return BUF_ITEMS(&merge->cursors, struct cursor);
}

static void
enter(struct merge *merge, struct cursor *cursor)
{
	if (has_record(merge, cursor))
		heap_push(&merge->heap,
		    &(struct contender){record_key(cursor->rest.ptr).major, cursor},
		    sizeof(struct contender), before);
}

void
merge_start_batch(struct merge *merge, const struct batch *batch)
{
	struct cursor *cursors =
	    make_cursors(merge, (struct scratch){0}, batch->run_count, batch->records.diag);

	for (size_t run = 0; cursors && run < batch->run_count; run++) {
		cursors[run].rest = batch_run(batch, run);
		enter(merge, &cursors[run]);
	}
}

void
merge_start(struct merge *merge, struct runs *runs, size_t first, size_t count, size_t memory)
{
	struct diag *diag = runs->starts.diag;
	const uint64_t *starts = BUF_ITEMS(&runs->starts, uint64_t);

	runs_flush(runs);

	struct cursor *cursor = make_cursors(merge, runs->file, count, diag);
	for (size_t run = first; cursor && run < first + count; run++, cursor++) {
		cursor->window = buf_new(diag);
		cursor->offset = starts[run];
		cursor->end = run + 1 < runs_count(runs) ? starts[run + 1] : runs->size;
		if (buf_resize(&cursor->window, MIN(memory / count, RUNS_CHUNK)))
			enter(merge, cursor);
	}
}

struct str
merge_choose(struct merge *merge)
{
	const struct contender *heap = BUF_ITEMS(&merge->heap, struct contender);
	struct cursor *cursor = merge->least;

	if (cursor && has_record(merge, cursor))
		heap_replace(&merge->heap,
		    &(struct contender){record_key(cursor->rest.ptr).major, cursor}, sizeof *heap,
		    before);
	else if (cursor)
		heap_pop(&merge->heap, sizeof *heap, before);

	size_t count = BUF_COUNT(&merge->heap, struct contender);
	merge->rival =
	    MIN(count > 1 ? heap[1].major : INT64_MAX, count > 2 ? heap[2].major : INT64_MAX);
	merge->least = count ? heap->cursor : NULL;
	return count ? record_at(merge->least->rest.ptr) : (struct str){0};
}

void
merge_free(struct merge *merge)
{
	BUF_EACH (struct cursor, cursor, &merge->cursors)
		buf_free(&cursor->window);
	BUFS_FREE(&merge->cursors, &merge->heap);
}
