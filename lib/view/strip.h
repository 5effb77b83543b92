/*
 * What to draw for a row, in a window that is so many cells wide. A cell is a character or a pixel.
 *
 * A slice that is as long as a cell is drawn whole, in the cells whose middles it covers, so that a
 * child never sticks out from its parent. It leaves an edge in any other cell that it touches, and
 * what is shorter shades its cells. So a cell is empty only if it was idle.
 */
#ifndef VIEW_STRIP_H
#define VIEW_STRIP_H

#include "view/picture.h"

/* A link is an index among the strip's slices plus 1, or 0 for none. */
struct strip_cell {
	uint32_t slice; /* links to the long one that covers its middle */
	uint32_t edge; /* links to a long one that only touches it */
	double shade; /* the share of it that other slices fill, added up over the layers */
	struct bar
	    shorter; /* stands for the short ones; or for a counter, for all its values here */
};

struct strip {
	struct ev_window window;
	size_t width;
	struct buf cells;
	struct buf slices; /* of bars */
};

static inline struct strip
strip_new(struct diag *diag)
{
	return (struct strip){.cells = buf_new(diag), buf_new(diag)};
}

static inline void
strip_free(struct strip *strip)
{
	BUFS_FREE(&strip->cells, &strip->slices);
}

/* Empties it. The window must have a length. Without memory its width is 0. */
void strip_start(struct strip *strip, struct ev_window window, size_t width);

/* Adds the one row that is drawn in full, or its bars one by one and in order. */
void strip_add_row(struct strip *strip, struct picture *picture, uint32_t row);
void strip_add_bar(struct strip *strip, const struct bar *bar);

/* Adds a row as a layer of shade. Unless it `weighs`, its cells are only marked as not idle. */
void strip_add_layer(struct strip *strip, struct picture *picture, uint32_t row, bool weighs);

static inline const struct strip_cell *
strip_cell(const struct strip *strip, size_t x)
{
	return &BUF_ITEMS(&strip->cells, struct strip_cell)[x];
}

/* NULL for a link of 0. */
static inline const struct bar *
strip_linked(const struct strip *strip, uint32_t link)
{
	return link ? &BUF_ITEMS(&strip->slices, struct bar)[link - 1] : NULL;
}

/* The slice that is drawn in a cell, or NULL. Sleep gives way to anything else. */
static inline const struct bar *
strip_slice(const struct strip *strip, size_t x)
{
	const struct strip_cell *cell = strip_cell(strip, x);
	const struct bar *slice = strip_linked(strip, cell->slice);

	return slice && (slice->busy || (!cell->shorter.count && !cell->edge)) ? slice : NULL;
}

struct cell_range {
	size_t first, end;
};

/* The cells that a part of the window touches; at least one. */
struct cell_range cells_of(struct ev_window window, size_t width, struct ev_window part);

/* The time that a cell covers. */
struct ev_window cell_window(struct ev_window window, size_t width, size_t x);

#endif
