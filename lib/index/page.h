/*
 * The numbers and texts that the index's pages are made of. Numbers are varints, as in protobuf,
 * of up to 128 bits. Reading never leaves the page: what is wrong reads as 0, and is remembered.
 */
#ifndef INDEX_PAGE_H
#define INDEX_PAGE_H

#include "ev/window.h"
#include "proto/wire.h"

#define WIDE_VARINT_SIZE 19

/* No time is further than this from another. */
#define LONGEST_TIME (EV_TIME_MAX - EV_TIME_MIN)

ALWAYS_INLINE char *
put_wide_varint(char *to, uint128 number)
{
	for (; number >> 64; number >>= 7)
		*to++ = (char)(number | 0x80);
	return put_varint(to, (uint64_t)number);
}

static inline void
page_add(struct buf *page, uint128 number)
{
	char *to = buf_room(page, WIDE_VARINT_SIZE);

	if (to)
		buf_commit(page, put_wide_varint(to, number));
}

void page_add_text(struct buf *page, struct text text);

/* Of times in range, or EV_NO_WINDOW. */
void page_add_window(struct buf *page, struct ev_window window);

/* Sorts an array of uint32_t, and adds each number in it once. */
void page_add_set(struct buf *page, struct buf *numbers);

struct page {
	struct str rest;
	bool is_wrong;
};

static inline bool
page_has_more(const struct page *page)
{
	return page->rest.len && !page->is_wrong;
}

/* Marks the page as wrong unless something holds, and returns whether it is still sound. */
static inline bool
page_expect(struct page *page, bool holds)
{
	page->is_wrong |= !holds;
	return !page->is_wrong;
}

ALWAYS_INLINE uint64_t
page_number(struct page *page, uint64_t most)
{
	uint64_t number;

	if (wire_varint(&page->rest, &number) && number <= most)
		return number;
	page->is_wrong = true;
	return 0;
}

ev_time page_long_length(struct page *page);

/* From 0 to LONGEST_TIME. */
ALWAYS_INLINE ev_time
page_length(struct page *page)
{
	const uint64_t more = 0x8080808080808080;

	return page->rest.len >= sizeof more && ~load_u64(page->rest.ptr) & more
	    ? page_number(page, UINT64_MAX)
	    : page_long_length(page);
}

struct str page_bytes(struct page *page);

/* It lies in the page, and has no control character. */
struct text page_text(struct page *page);

struct ev_window page_window(struct page *page);

/* Whether a set has a number that is marked in an array of bool. An empty set stands for all. */
bool page_set_meets(struct page *page, const struct buf *marks);

#endif
