/*
 * Writes each row as a tree of pages. A leaf has about a thousand bars. Its parent has a sixteenth
 * as many for it: the long ones as they are, and the short ones joined at the finest scale that
 * leaves so few. So a picture of any part, at any scale, needs only a few pages of each level.
 */
#ifndef VIEW_ROW_WRITER_H
#define VIEW_ROW_WRITER_H

#include "index/pages.h"
#include "view/bar.h"

/* A page that is being filled. Its bars are stored already, with a unit of 1. */
struct open_page {
	struct bar_coder coder;
	struct buf bars;
	uint32_t count, child_count;
	struct buf children; /* how many of the bars each has, and its place */
	struct open_page *parent;
};

/* It may be moved. */
struct open_row {
	struct open_page leaf;
	struct bar all;
};

/* What all rows share. */
struct row_writer {
	struct page_writer *pages;
	size_t row_count;
	struct buf bars, scales, page, times, labels;
};

struct row_writer row_writer_new(struct page_writer *pages, struct diag *diag);
void row_writer_free(struct row_writer *writer);

struct open_row row_start(struct row_writer *writer, bool is_counter);

/* Takes single bars, each of which starts no earlier than the last ended. */
void row_add(struct row_writer *writer, struct open_row *row, const struct bar *bar);

/* Returns the root, or 0 if the row is empty. `all` then stands for every bar, and the rest is
 * freed. */
page_place row_finish(struct row_writer *writer, struct open_row *row);

#endif
