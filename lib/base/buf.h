/*
 * A growing run of bytes, which also serves as an array of any type.
 *
 * When memory runs out, the buf fails the run through its diag and stays as it was. So appends
 * need no check, and only a returned pointer does.
 */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include "base/bytes.h"
#include "base/diag.h"
#include "base/str.h"

struct buf {
	char *data; /* NULL until the first use */
	size_t len;
	size_t capacity; /* SCAN_SLACK more bytes follow */
	struct diag *diag;
};

static inline struct buf
buf_new(struct diag *diag)
{
	return (struct buf){.diag = diag};
}

/* Leaves the buf empty and usable. */
void buf_free(struct buf *buf);

/* The same for several. */
#define BUFS_FREE(...) bufs_free((struct buf *const[]){__VA_ARGS__, NULL})
void bufs_free(struct buf *const *bufs);

/* The same for an array of struct buf, which it frees too. */
void buf_free_bufs(struct buf *bufs);

/* Sets the capacity, which must hold the contents. */
MUST_USE bool buf_resize(struct buf *buf, size_t capacity);

MUST_USE COLD char *buf_grow(struct buf *buf, size_t room);

/* Where up to `room` more bytes may be written, or NULL. buf_commit() keeps them. */
MUST_USE static inline char *
buf_room(struct buf *buf, size_t room)
{
	return buf->capacity - buf->len > room ? buf->data + buf->len : buf_grow(buf, room);
}

/*
 * Call this for each item of about `size` bytes that goes into memory which another thread has
 * read. Otherwise each store waits until that core gives up the line.
 */
ALWAYS_INLINE void
buf_claim_ahead(const struct buf *buf, size_t size)
{
	for (size_t at = 0; at < size; at += CACHE_LINE)
		PREFETCH_TO_WRITE((uintptr_t)buf->data + buf->len + AHEAD + at);
}

static inline void
buf_commit(struct buf *buf, const char *end)
{
	buf->len = (size_t)(end - buf->data);
}

static inline void
buf_add(struct buf *buf, struct str s)
{
	char *to = buf_room(buf, s.len);

	if (to)
		buf_commit(buf, put_bytes(to, s.ptr, s.len));
}

static inline void
buf_add_byte(struct buf *buf, char byte)
{
	buf_add(buf, STR_OF(byte));
}

static inline struct str
buf_str(const struct buf *buf)
{
	return (struct str){buf->data, buf->len};
}

/* Exchanges the contents of two. Each keeps its diag. */
static inline void
buf_swap(struct buf *a, struct buf *b)
{
	struct buf was_a = *a;

	*a = (struct buf){b->data, b->len, b->capacity, a->diag};
	*b = (struct buf){was_a.data, was_a.len, was_a.capacity, b->diag};
}

/* The contents with a NUL after them, or NULL. */
MUST_USE char *buf_c_string(struct buf *buf);

/* Appends, and returns buf_c_string(). It is for paths and messages, and too slow for events. */
const char *buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2);

MUST_USE COLD void *buf_extend(struct buf *buf, size_t index, size_t size);

/* Element `index` of an array, or NULL. The array grows to hold it, with zeros. */
MUST_USE static inline void *
buf_slot(struct buf *buf, size_t index, size_t size)
{
	return index * size < buf->len ? buf->data + index * size : buf_extend(buf, index, size);
}

/* One more element to fill in, or NULL. On a hot path this spares BUF_PUSH's copy. */
MUST_USE static inline void *
buf_new_item(struct buf *buf, size_t size)
{
	char *item = buf_room(buf, size);

	if (item)
		buf->len += size;
	return item;
}

#define BUF_COUNT(buf, type) ((buf)->len / sizeof(type))
#define BUF_ITEMS(buf, type) ((type *)(void *)(buf)->data)
#define BUF_LAST(buf, type) ((type *)(void *)((buf)->data + (buf)->len) - 1)
#define BUF_SLOT(buf, type, index) ((type *)buf_slot(buf, index, sizeof(type)))
#define BUF_NEW(buf, type) ((type *)buf_new_item(buf, sizeof(type)))
#define BUF_PUSH(buf, item) buf_add(buf, STR_OF(item))
#define BUF_POP(buf, type) ((buf)->len -= sizeof(type))
#define BUF_SORT(buf, type, compare) buf_sort(buf, sizeof(type), compare)

/* A loop in which `item` points to each element in turn. Its body must not add to the buf. */
#define BUF_EACH(type, item, buf) \
	for (__typeof__(type) *(item) = BUF_ITEMS(buf, type); \
	     (uintptr_t)(item) - (uintptr_t)(buf)->data < (buf)->len; (item)++)

void buf_sort(struct buf *buf, size_t size, int (*compare)(const void *, const void *));

/* Zeroed memory for free(), or NULL with the run failed. */
MUST_USE void *allocate(struct diag *diag, size_t size);

#endif
