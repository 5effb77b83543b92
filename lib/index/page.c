#include "index/page.h"

#include "base/utf8.h"

void
page_add_text(struct buf *page, struct text text)
{
	page_add(page, text.len);
	text_add(page, text);
}

void
page_add_window(struct buf *page, struct ev_window window)
{
	page_add(page, ev_window_exists(window));
	if (!ev_window_exists(window))
		return;
	page_add(page, (uint128)(window.start - EV_TIME_MIN));
	page_add(page, (uint128)(window.end - window.start));
}

static int
by_number(const void *a, const void *b)
{
	return (load_u32(a) > load_u32(b)) - (load_u32(a) < load_u32(b));
}

/* Each is stored as its distance from the one before, the first from -1. A 0 ends them. */
void
page_add_set(struct buf *page, struct buf *numbers)
{
	uint64_t next = 0;

	BUF_SORT(numbers, uint32_t, by_number);
	BUF_EACH (const uint32_t, number, numbers) {
		if (*number >= next)
			page_add(page, *number - next + 1);
		next = (uint64_t)*number + 1;
	}
	page_add(page, 0);
}

ev_time
page_long_length(struct page *page)
{
	uint128 length = 0;

	for (size_t i = 0; i < MIN(page->rest.len, WIDE_VARINT_SIZE - 1); i++) {
		uint8_t byte = (uint8_t)page->rest.ptr[i];

		length |= (uint128)(byte & 0x7f) << 7 * i;
		if (byte < 0x80 && page_expect(page, length <= LONGEST_TIME)) {
			page->rest = str_after(page->rest, i + 1);
			return (ev_time)length;
		}
	}
	page->is_wrong = true;
	return 0;
}

struct str
page_bytes(struct page *page)
{
	size_t len = (size_t)page_number(page, page->rest.len);
	struct str bytes = {page->rest.ptr, page_expect(page, len <= page->rest.len) * len};

	page->rest = str_after(page->rest, bytes.len);
	return bytes;
}

struct text
page_text(struct page *page)
{
	struct str bytes = page_bytes(page);

	for (size_t at = 0, len = 0; at < bytes.len; at += len) {
		len = utf8_printable_length(str_after(bytes, at));
		if (!page_expect(page, len > 0))
			return TEXT("");
	}
	return bytes.len ? text_trusted(bytes) : TEXT("");
}

struct ev_window
page_window(struct page *page)
{
	if (!page_number(page, 1))
		return EV_NO_WINDOW;

	ev_time start = EV_TIME_MIN + page_length(page);
	ev_time end = start + page_length(page);
	return page_expect(page, end <= EV_TIME_MAX) ? (struct ev_window){start, end}
						     : EV_NO_WINDOW;
}

bool
page_set_meets(struct page *page, const struct buf *marks)
{
	uint64_t next = 0;
	bool meets = !marks;

	for (uint64_t distance; (distance = page_number(page, UINT32_MAX));) {
		next += distance;
		meets = meets || (next <= marks->len && BUF_ITEMS(marks, bool)[next - 1]);
	}
	return meets || !next;
}
