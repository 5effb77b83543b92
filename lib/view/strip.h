/*
 * What to draw for a row, in a window that is so many cells wide. A cell is a character or a pixel.
 *
 * A slice that is as long as a cell is drawn whole, over every cell that it touches, but for those
 * that others fill more. What is shorter shades its cells. So a cell is empty only if it was idle.
 */
#ifndef VIEW_STRIP_H
#define VIEW_STRIP_H

#include "view/picture.h"

struct strip_cell {
	uint32_t slice; /* the long one that fills most of it: its index plus 1, or 0 */
	double share; /* of the cell, that that one fills */
	double shade; /* the share that short ones fill; on average, if there are several layers */
	struct bar shorter; /* stands for those; or for a counter, for all its values here */
};

struct strip {
	struct ev_window window;
	size_t width;
	struct buf cells;
	struct buf slices; /* of bars */
	size_t layers;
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

/* Adds a row as a layer of shade alone, where no slice is drawn. */
void strip_add_layer(struct strip *strip, struct picture *picture, uint32_t row);

static inline const struct strip_cell *
strip_cell(const struct strip *strip, size_t x)
{
	return &BUF_ITEMS(&strip->cells, struct strip_cell)[x];
}

/* The slice that is drawn in a cell, or NULL if it has only shade or nothing. */
static inline const struct bar *
strip_slice(const struct strip *strip, size_t x)
{
	const struct strip_cell *cell = strip_cell(strip, x);

	return cell->slice ? &BUF_ITEMS(&strip->slices, struct bar)[cell->slice - 1] : NULL;
}

/* From 0 to 1. */
static inline double
strip_shade(const struct strip *strip, size_t x)
{
	return MIN(strip_cell(strip, x)->shade / (double)MAX(strip->layers, 1), 1);
}

struct cell_range {
	size_t first, end;
};

/* The cells that a part of the window touches; at least one. */
struct cell_range cells_of(struct ev_window window, size_t width, struct ev_window part);

/* The time that a cell covers. */
struct ev_window cell_window(struct ev_window window, size_t width, size_t x);

#endif
