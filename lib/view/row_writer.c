#include "view/row_writer.h"

#include <stdlib.h>

#define CHILDREN 16

/* Where there are many rows, leaves are smaller, so that all the open ones hold about this many. */
#define OPEN_BARS (1U << 19)
#define LARGEST_LEAF 1024
#define SMALLEST_LEAF 64

/* A scale is a power of two, in picoseconds. At the last, any two bars are joined. */
#define SCALES 76

struct row_writer
row_writer_new(struct page_writer *pages, struct diag *diag)
{
	struct buf empty = buf_new(diag);

	return (struct row_writer){pages, 0, empty, empty, empty, empty, empty};
}

void
row_writer_free(struct row_writer *writer)
{
	BUFS_FREE(&writer->bars, &writer->scales, &writer->page, &writer->times, &writer->labels);
}

static struct open_page
page_new(const struct row_writer *writer, bool is_counter, bool has_joined)
{
	struct buf empty = buf_new(writer->page.diag);

	return (struct open_page){
	    {EV_TIME_MIN, 0, 1, is_counter, has_joined}, empty, .children = empty};
}

struct open_row
row_start(struct row_writer *writer, bool is_counter)
{
	writer->row_count++;
	return (struct open_row){page_new(writer, is_counter, false)};
}

static void
add_bar(struct open_page *page, const struct bar *bar)
{
	bar_write(&page->coder, bar, &page->bars, &page->bars);
	page->count++;
}

/* Leaves the page empty, and its bars in writer->bars. */
static page_place
write_page(struct row_writer *writer, struct open_page *page)
{
	struct bar_coder coder = page->coder =
	    page_new(writer, page->coder.is_counter, page->coder.has_joined).coder;
	struct page stored = {buf_str(&page->bars)};

	writer->bars.len = writer->times.len = writer->labels.len = 0;
	for (struct bar *bar; page_has_more(&stored) && (bar = BUF_NEW(&writer->bars, struct bar));)
		bar_read(&coder, bar, &stored, &stored);
	coder = page->coder;
	coder.unit = bars_unit(&writer->bars);
	coder.end = writer->bars.len ? BUF_ITEMS(&writer->bars, struct bar)->start : EV_TIME_MIN;
	page_add(&writer->page, (uint128)(coder.end - EV_TIME_MIN));
	page_add(&writer->page, coder.unit);
	page_add(&writer->page, page->child_count);
	buf_add(&writer->page, buf_str(&page->children));
	BUF_EACH (const struct bar, bar, &writer->bars)
		bar_write(&coder, bar, &writer->times, &writer->labels);
	page_add(&writer->page, writer->times.len);
	buf_add(&writer->page, buf_str(&writer->times));
	buf_add(&writer->page, buf_str(&writer->labels));
	page->bars.len = page->children.len = page->count = page->child_count = 0;
	return page_write(writer->pages, &writer->page);
}

static uint8_t
bit_length(uint128 number)
{
	if (number >> 64)
		return (uint8_t)(128 - __builtin_clzll((uint64_t)(number >> 64)));
	return number ? (uint8_t)(64 - __builtin_clzll((uint64_t)number)) : 0;
}

/*
 * Two bars are joined at a scale that is longer than either, if they start in the same step of it.
 * This notes from which scale each is joined to the one before, and returns the finest that leaves
 * few enough.
 */
static unsigned
choose_scale(struct row_writer *writer)
{
	const struct bar *bars = BUF_ITEMS(&writer->bars, struct bar);
	size_t count = BUF_COUNT(&writer->bars, struct bar);
	uint32_t joined[SCALES] = {0};
	unsigned scale = 0;

	writer->scales.len = 0;
	for (size_t i = 1; i < count; i++) {
		const struct bar *before = &bars[i - 1];
		uint8_t from = bit_length(
		    (uint128)((before->end - before->start) | (bars[i].end - bars[i].start) |
			((before->start - EV_TIME_MIN) ^ (bars[i].start - EV_TIME_MIN))));

		BUF_PUSH(&writer->scales, from);
		joined[from]++;
	}
	for (size_t left = count - joined[0]; left > count / CHILDREN + 1;)
		left -= joined[++scale];
	return scale;
}

/* Returns the parent, or NULL without memory. */
static struct open_page *
close_page(struct row_writer *writer, struct open_page *page)
{
	page_place place = write_page(writer, page);
	unsigned scale = choose_scale(writer);
	struct open_page *parent = page->parent;

	if (!parent && (parent = page->parent = allocate(writer->page.diag, sizeof *parent)))
		*parent = page_new(writer, page->coder.is_counter, true);
	if (!parent || writer->page.diag->stopped)
		return NULL;

	const struct bar *bars = BUF_ITEMS(&writer->bars, struct bar);
	uint32_t count_before = parent->count;
	struct bar joined = bars[0];
	for (size_t i = 0; i < writer->scales.len; i++) {
		if (BUF_ITEMS(&writer->scales, uint8_t)[i] > scale) {
			add_bar(parent, &joined);
			joined.count = 0;
		}
		bar_join(&joined, &bars[i + 1]);
	}
	add_bar(parent, &joined);
	page_add(&parent->children, parent->count - count_before);
	page_add(&parent->children, place);
	parent->child_count++;
	return parent;
}

void
row_add(struct row_writer *writer, struct open_row *row, const struct bar *bar)
{
	struct open_page *page = &row->leaf;

	add_bar(page, bar);
	if (page->count < SMALLEST_LEAF ||
	    (page->count < LARGEST_LEAF && page->count * writer->row_count < OPEN_BARS))
		return;
	do
		page = close_page(writer, page);
	while (page && page->child_count == CHILDREN);
}

page_place
row_finish(struct row_writer *writer, struct open_row *row)
{
	struct open_page *page = &row->leaf;
	page_place root = 0;

	for (; page->parent; page = page->parent) {
		if (page->count)
			close_page(writer, page);
	}
	if (page->count) {
		root = write_page(writer, page);
		BUF_EACH (const struct bar, bar, &writer->bars)
			bar_join(&row->all, bar);
	}
	for (page = &row->leaf; page;) {
		struct open_page *freed = page;

		page = page->parent;
		BUFS_FREE(&freed->bars, &freed->children);
		if (freed != &row->leaf)
			free(freed);
	}
	return root;
}
