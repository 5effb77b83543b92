#include "index/directory.h"

#define PAGE_SIZE (2 * USUAL_PAGE_SIZE)

/* One frame that covers a long time must not have a window read the entries of many that do not. */
void
directory_add(
    struct sorter *entries, const struct frame_entry *entry, struct str sets, struct buf *scratch)
{
	struct ev_window window = entry->reach.window;
	uint128 start = (uint128)(window.start - EV_TIME_MIN);

	scratch->len = 0;
	entry_add(scratch, entry);
	buf_add(scratch, sets);
	sorter_add_bytes(entries,
	    (struct sort_key){entry->reach.class * TIERS + tier_of(window.end - window.start),
		{(uint64_t)(start >> 64), (uint64_t)start}},
	    buf_str(scratch));
}

static void
end_page(struct page_writer *pages, struct buf *page, struct frame_reach reach, struct buf *root)
{
	if (!page->len)
		return;
	reach_add(root, reach);
	page_add(root, page_write(pages, page));
}

void
directory_write(struct sorter *entries, struct page_writer *pages, struct buf *root)
{
	struct buf page = buf_new(root->diag);
	struct frame_reach all = {0};
	struct sort_key key;
	int64_t group = -1;

	for (struct str entry; sorter_next(entries, &key, &entry); group = key.major) {
		struct frame_reach reach = reach_read(&(struct page){entry});

		if (key.major != group || page.len >= PAGE_SIZE) {
			end_page(pages, &page, all, root);
			all = reach;
		}
		all.window = ev_window_hull(all.window, reach.window);
		all.longest = MAX(all.longest, reach.longest);
		buf_add(&page, entry);
	}
	end_page(pages, &page, all, root);
	buf_free(&page);
}
