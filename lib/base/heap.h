/* A buf as a binary heap, the least item first. It is all inline, so `before` costs no call. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include "base/buf.h"

typedef bool heap_order(const void *a, const void *b);

ALWAYS_INLINE void
heap_push(struct buf *heap, const void *item, size_t size, heap_order *before)
{
	size_t gap = heap->len / size;

	if (!buf_new_item(heap, size))
		return;
	for (; gap > 0 && before(item, heap->data + (gap - 1) / 2 * size); gap = (gap - 1) / 2)
		memcpy(heap->data + gap * size, heap->data + (gap - 1) / 2 * size, size);
	memcpy(heap->data + gap * size, item, size);
}

/* Puts an item in place of the least. It must not lie among the others. */
ALWAYS_INLINE void
heap_replace(struct buf *heap, const void *item, size_t size, heap_order *before)
{
	size_t count = heap->len / size;
	size_t gap = 0;

	for (size_t child; (child = 2 * gap + 1) < count; gap = child) {
		child += child + 1 < count &&
		    before(heap->data + (child + 1) * size, heap->data + child * size);
		if (!before(heap->data + child * size, item))
			break;
		memcpy(heap->data + gap * size, heap->data + child * size, size);
	}
	memcpy(heap->data + gap * size, item, size);
}

/* Drops the least item. */
ALWAYS_INLINE void
heap_pop(struct buf *heap, size_t size, heap_order *before)
{
	heap->len -= size;
	if (heap->len)
		heap_replace(heap, heap->data + heap->len, size, before);
}

#endif
