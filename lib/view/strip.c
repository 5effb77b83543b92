#include "view/strip.h"

enum painting { PAINT_ALL, PAINT_SHADE, PAINT_MARKS };

struct painter {
	struct bar_walk walk;
	struct strip *strip;
	enum painting painting;
};

void
strip_start(struct strip *strip, struct ev_window window, size_t width)
{
	strip->cells.len = strip->slices.len = 0;
	strip->window = window;
	strip->width = width && BUF_SLOT(&strip->cells, struct strip_cell, width - 1) ? width : 0;
}

/* In cells, times the window's length. That keeps it exact. */
static ev_time
place_of(struct ev_window window, size_t width, ev_time time)
{
	return (MIN(MAX(time, window.start), window.end) - window.start) * (ev_time)width;
}

/* Dividing 128 bits is slow. */
static size_t
cell_at(ev_time place, ev_time length)
{
	return (
	    size_t)((place | length) >> 64 ? place / length : (uint64_t)place / (uint64_t)length);
}

struct cell_range
cells_of(struct ev_window window, size_t width, struct ev_window part)
{
	ev_time length = window.end - window.start;
	size_t first = MIN(cell_at(place_of(window, width, part.start), length), width - 1);

	return (struct cell_range){
	    first, MAX(cell_at(place_of(window, width, part.end) + length - 1, length), first + 1)};
}

struct ev_window
cell_window(struct ev_window window, size_t width, size_t x)
{
	ev_time length = window.end - window.start;
	ev_time cells = (ev_time)width;

	return (struct ev_window){window.start + (length * (ev_time)x + cells - 1) / cells,
	    window.start + (length * (ev_time)(x + 1) + cells - 1) / cells};
}

static bool
is_long(const struct strip *strip, const struct bar *bar)
{
	return (bar->end - bar->start) * (ev_time)strip->width >=
	    strip->window.end - strip->window.start;
}

static double
to_double(ev_time number)
{
	return number >> 63 ? (double)number : (double)(int64_t)number;
}

static void
paint(struct strip *strip, const struct bar *bar, enum painting painting)
{
	struct ev_window window = strip->window;
	bool is_whole = painting == PAINT_ALL && bar->count == 1 && is_long(strip, bar);

	if (!strip->width || !bar_meets(bar, window) ||
	    (!is_whole && label_style(bar->label) == BAR_ASLEEP))
		return;
	if (is_whole)
		BUF_PUSH(&strip->slices, *bar);

	uint32_t link = (uint32_t)BUF_COUNT(&strip->slices, struct bar);
	ev_time length = window.end - window.start;
	ev_time start = place_of(window, strip->width, bar->start);
	ev_time end = place_of(window, strip->width, bar->end);
	double density = bar->busy && painting != PAINT_MARKS
	    ? to_double(bar->busy) / to_double(bar->end - bar->start)
	    : 0;
	struct cell_range range = cells_of(window, strip->width,
	    (struct ev_window){
		bar->start, bar->end + (bar->ends_in_point && bar->end > bar->start)});
	for (size_t x = range.first; x < range.end; x++) {
		struct strip_cell *cell = &BUF_ITEMS(&strip->cells, struct strip_cell)[x];
		ev_time left = length * (ev_time)x;

		if (is_whole && 2 * (start - left) <= length && length < 2 * (end - left)) {
			cell->slice = link;
			continue;
		}
		cell->shade += density * to_double(MIN(end, left + length) - MAX(start, left)) /
		    to_double(length);
		if (!is_whole)
			bar_join(&cell->shorter, bar);
		else if (bar->busy)
			cell->edge = link;
	}
}

void
strip_add_bar(struct strip *strip, const struct bar *bar)
{
	paint(strip, bar, PAINT_ALL);
}

/* A joined bar that is shorter than a cell has a slice in each cell that it touches. */
static bool
opens(struct bar_walk *walk, const struct bar *bar)
{
	return is_long(((struct painter *)walk)->strip, bar);
}

static bool
visit(struct bar_walk *walk, const struct bar *bar)
{
	const struct painter *painter = (struct painter *)walk;

	paint(painter->strip, bar, painter->painting);
	return true;
}

void
strip_add_row(struct strip *strip, struct picture *picture, uint32_t row)
{
	struct painter painter = {{opens, visit, strip->window}, strip,
	    picture_track_of(picture, row)->is_counter ? PAINT_MARKS : PAINT_ALL};

	picture_walk(picture, row, &painter.walk);
}

void
strip_add_layer(struct strip *strip, struct picture *picture, uint32_t row, bool weighs)
{
	struct painter painter = {
	    {opens, visit, strip->window}, strip, weighs ? PAINT_SHADE : PAINT_MARKS};

	picture_walk(picture, row, &painter.walk);
}
