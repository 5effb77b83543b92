/* A window of a picture as characters: a ruler, and lines with their titles at the left. */
#ifndef VIEW_TEXT_TIMELINE_H
#define VIEW_TEXT_TIMELINE_H

#include "view/lineup.h"
#include "view/text/bars.h"

struct timeline {
	struct bar_names names;
	struct lineup *lineup;
	struct ev_window window;
	struct strip strip;
};

struct timeline timeline_new(struct lineup *lineup, struct diag *diag);

static inline void
timeline_free(struct timeline *timeline)
{
	strip_free(&timeline->strip);
}

/* The window that holds all of a picture. It is not empty. */
struct ev_window timeline_whole(const struct picture *picture);

/* The column at which time starts, and how many it has. */
int timeline_left(const struct canvas *canvas);

static inline size_t
timeline_width(const struct canvas *canvas)
{
	return (size_t)MAX(canvas->width - timeline_left(canvas), 1);
}

/* To three digits. */
void print_length(struct pen *pen, ev_time length);

/* Prints where a window lies, from the start of the trace as evcut(1) takes it, and its length. */
void timeline_print_window(struct pen *pen, const struct picture *picture, struct ev_window window);

void timeline_draw_ruler(const struct timeline *timeline, struct canvas *canvas, int y);

/*
 * A line of the lineup. Its track's title starts at `title_line`, the first of its lines in sight.
 * Returns the column at which the title ends.
 */
int timeline_draw_line(
    struct timeline *timeline, struct canvas *canvas, int y, size_t number, uint32_t title_line);

/* Draws all of the lineup that `most_lines` allow, under a heading, on a canvas of that height. */
void timeline_draw_all(struct timeline *timeline, struct canvas *canvas, int width,
    size_t most_lines, struct text title);

#endif
