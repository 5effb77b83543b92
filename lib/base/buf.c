#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/scan.h"

void
buf_free(struct buf *buf)
{
	free(buf->data);
	*buf = buf_new(buf->diag);
}

void
bufs_free(struct buf *const *bufs)
{
	while (*bufs)
		buf_free(*bufs++);
}

void
buf_free_bufs(struct buf *bufs)
{
	BUF_EACH (struct buf, buf, bufs)
		buf_free(buf);
	buf_free(bufs);
}

bool
buf_resize(struct buf *buf, size_t capacity)
{
	char *data = capacity < SIZE_MAX / 2 ? realloc(buf->data, capacity + SCAN_SLACK) : NULL;

	if (!data) {
		diag_fail_memory(buf->diag);
		return false;
	}
	buf->data = data;
	buf->capacity = capacity;
	return true;
}

char *
buf_grow(struct buf *buf, size_t room)
{
	size_t needed = buf->len + MIN(room, SIZE_MAX / 2) + 1;
	size_t capacity = MAX(needed, buf->capacity + buf->capacity / 2 + 16);

	return buf_resize(buf, capacity) ? buf->data + buf->len : NULL;
}

char *
buf_c_string(struct buf *buf)
{
	char *end = buf_room(buf, 1);

	if (!end)
		return NULL;
	*end = '\0';
	return buf->data;
}

const char *
buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	size_t len = (size_t)vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (!buf_room(buf, len))
		return NULL;
	va_start(args, format);
	vsnprintf(buf->data + buf->len, len + 1, format, args);
	va_end(args);
	buf->len += len;
	return buf->data;
}

void *
buf_extend(struct buf *buf, size_t index, size_t size)
{
	size_t more = (index + 1) * size - buf->len;
	char *end = buf_new_item(buf, more);

	if (!end)
		return NULL;
	memset(end, 0, more);
	return buf->data + index * size;
}

void
buf_sort(struct buf *buf, size_t size, int (*compare)(const void *, const void *))
{
	if (buf->len > size)
		qsort(buf->data, buf->len / size, size, compare);
}

void *
allocate(struct diag *diag, size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		diag_fail_memory(diag);
	return memory;
}
