#include "order/runs.h"

#include <unistd.h>

#include "base/heap.h"
#include "base/spool.h"

#define CHUNK (128 * KIB)

struct cursor {
	struct sort_key key; /* of the record at `at` */
	struct buf window;
	size_t at;
	uint64_t offset, end; /* of what is still on disk */
};

struct runs
runs_new(struct diag *diag)
{
	return (struct runs){.fd = -1, .starts = buf_new(diag), .unwritten = buf_new(diag)};
}

void
runs_free(struct runs *runs)
{
	if (runs->fd >= 0)
		close(runs->fd);
	buf_free(&runs->starts);
	buf_free(&runs->unwritten);
}

static void
write_out(struct runs *runs)
{
	struct diag *diag = runs->starts.diag;

	if (runs->fd < 0 && !diag->stopped)
		runs->fd = spool_open(diag);
	if (diag->stopped || spool_write(runs->fd, buf_str(&runs->unwritten), diag))
		runs->unwritten.len = 0;
}

void
runs_add(struct runs *runs, struct str record)
{
	struct sort_key key = record_key(record.ptr);

	if (!runs->size || key_before(key, runs->last_key))
		BUF_PUSH(&runs->starts, runs->size);
	runs->last_key = key;
	runs->size += record.len;
	buf_add(&runs->unwritten, record);
	if (runs->unwritten.len >= CHUNK)
		write_out(runs);
}

static bool
need(const struct merge *merge, struct cursor *cursor, size_t len)
{
	struct buf *window = &cursor->window;
	size_t left = window->len - cursor->at;

	if (left >= len)
		return true;
	if (cursor->offset == cursor->end)
		return false;
	memmove(window->data, window->data + cursor->at, left);
	window->len = left;
	cursor->at = 0;
	if (len > window->capacity && !buf_resize(window, len))
		return false;

	size_t more = MIN(window->capacity - left, cursor->end - cursor->offset);
	if (!spool_read(merge->runs->fd, window->data + left, more, cursor->offset, window->diag))
		return false;
	window->len += more;
	cursor->offset += more;
	return window->len >= len;
}

static struct str
current(const struct cursor *cursor)
{
	return record_at(cursor->window.data + cursor->at);
}

static bool
load(const struct merge *merge, struct cursor *cursor)
{
	if (!need(merge, cursor, RECORD_HEAD_SIZE) || !need(merge, cursor, current(cursor).len))
		return false;
	cursor->key = record_key(current(cursor).ptr);
	return true;
}

/* Of equal records the one from the earlier run is first, which keeps the sort stable. */
static inline bool
before(const void *left, const void *right)
{
	const struct cursor *a = *(void *const *)left;
	const struct cursor *b = *(void *const *)right;

	if (a->key.major != b->key.major)
		return a->key.major < b->key.major;
	return a < b ? !key_before(b->key, a->key) : key_before(a->key, b->key);
}

void
merge_start(struct merge *merge, struct runs *runs, size_t first, size_t count, size_t budget)
{
	struct diag *diag = runs->starts.diag;
	const uint64_t *starts = BUF_ITEMS(&runs->starts, uint64_t);

	*merge = (struct merge){.runs = runs, .cursors = buf_new(diag), .heap = buf_new(diag)};
	write_out(runs);
	if (diag->stopped || !BUF_SLOT(&merge->cursors, struct cursor, count - 1))
		return;
	for (size_t run = first; run < first + count; run++) {
		struct cursor *cursor = &BUF_ITEMS(&merge->cursors, struct cursor)[run - first];

		cursor->window = buf_new(diag);
		cursor->offset = starts[run];
		cursor->end = run + 1 < runs_count(runs) ? starts[run + 1] : runs->size;
		if (buf_resize(&cursor->window, MIN(budget / count, CHUNK)) && load(merge, cursor))
			heap_push(&merge->heap, &(void *){cursor}, sizeof(void *), before);
	}
}

struct str
merge_next(struct merge *merge)
{
	struct cursor **heap = BUF_ITEMS(&merge->heap, struct cursor *);

	if (merge->started && merge->heap.len) {
		struct cursor *least = heap[0];

		least->at += current(least).len;
		if (load(merge, least))
			heap_replace(&merge->heap, &(void *){least}, sizeof(void *), before);
		else
			heap_pop(&merge->heap, sizeof(void *), before);
	}
	merge->started = true;
	return merge->heap.len ? current(heap[0]) : (struct str){0};
}

void
merge_free(struct merge *merge)
{
	for (size_t i = 0; i < BUF_COUNT(&merge->cursors, struct cursor); i++)
		buf_free(&BUF_ITEMS(&merge->cursors, struct cursor)[i].window);
	buf_free(&merge->cursors);
	buf_free(&merge->heap);
}
