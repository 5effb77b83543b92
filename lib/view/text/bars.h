/* A strip as characters. */
#ifndef VIEW_TEXT_BARS_H
#define VIEW_TEXT_BARS_H

#include "view/strip.h"
#include "view/text/canvas.h"

/* The first member of its owner's struct. A name need last only until the next is asked for. */
struct bar_names {
	struct text (*name_of)(struct bar_names *names, uint32_t label);
	struct text sought; /* unless it is empty, other names are drawn without their colour */
};

/* A name that is too long loses its namespace or its file first. */
void draw_name_to_fit(struct pen *pen, struct text name);

/* Each draws from the pen's start, for the strip's width. */
void draw_slices(struct pen pen, const struct strip *strip, struct bar_names *names);

/* How much of the time was busy, as a height. A cell is full if so many layers were. */
void draw_load(struct pen pen, const struct strip *strip, size_t layers);

/*
 * Gives the pen's ink to the cells of the bar that covers this part of the window.
 * One that is too short to be drawn gets a mark.
 */
void tint_bar(struct pen pen, const struct strip *strip, struct ev_window part);

/* Line `number` from the top, of a chart that is so many lines high and runs from `low` to `high`.
 */
struct chart_line {
	int number, count;
	double low, high;
};

void draw_values(struct pen pen, const struct strip *strip, struct chart_line line);

#endif
