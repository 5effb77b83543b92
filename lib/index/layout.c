#include "index/layout.h"

#include "io/frames.h"

void
reach_add(struct buf *page, struct frame_reach reach)
{
	page_add(page, reach.class);
	page_add_window(page, reach.window);
	page_add(page, (uint128)reach.longest);
}

struct frame_reach
reach_read(struct page *page)
{
	struct frame_reach reach;

	reach.class = (enum frame_class)page_number(page, CLASSES - 1);
	reach.window = page_window(page);
	reach.longest = page_length(page);
	return reach;
}

void
entry_add(struct buf *page, const struct frame_entry *entry)
{
	reach_add(page, entry->reach);
	page_add(page, entry->offset);
	page_add(page, entry->size);
	page_add(page, entry->lines);
	page_add(page, entry->lines_before);
}

struct frame_entry
entry_read(struct page *page)
{
	struct frame_entry entry;

	entry.reach = reach_read(page);
	entry.offset = page_number(page, INT64_MAX);
	entry.size = (uint32_t)page_number(page, FRAME_HEAD_SIZE + LIMIT_FRAME);
	entry.lines = (uint32_t)page_number(page, UINT32_MAX);
	entry.lines_before = page_number(page, INT64_MAX);
	return entry;
}
