/* A grid of characters to draw on, for a terminal or a log. Whatever lies outside it is dropped. */
#ifndef VIEW_TEXT_CANVAS_H
#define VIEW_TEXT_CANVAS_H

#include "ev/text.h"
#include "io/output.h"

/* What something is, which a terminal turns into a colour. */
enum hue {
	HUE_OF_NAMES, /* the first of NAME_HUES, which only tell names apart */
	HUE_RUNNING = 12,
	HUE_RUNNABLE,
	HUE_BLOCKED,
	HUE_LOSS,
	HUE_COUNTER,
	HUE_PASSED_OVER, /* by a search */
	HUES
};

#define NAME_HUES HUE_RUNNING

enum ink {
	INK_PLAIN,
	INK_FAINT,
	INK_STRONG,
	INK_ACCENT,
	INK_WARNING,
	INK_BANNER,
	INK_CURSOR,
	INK_CHOSEN,
	INK_SOLID, /* plus a hue, for text on that colour */
	INK_SHADE = INK_SOLID + HUES, /* plus a hue, for text in it */
	INKS = INK_SHADE + HUES
};

struct canvas_cell {
	uint32_t glyph; /* 0 for the second half of a wide one */
	uint16_t mark; /* that combines with it, or 0 */
	uint8_t ink;
};

struct canvas {
	int width, height;
	bool is_ascii, has_colour;
	struct buf cells;
	struct buf text; /* for whoever draws */
};

static inline struct canvas
canvas_new(bool is_ascii, bool has_colour, struct diag *diag)
{
	return (struct canvas){0, 0, is_ascii, has_colour, buf_new(diag), buf_new(diag)};
}

static inline void
canvas_free(struct canvas *canvas)
{
	BUFS_FREE(&canvas->cells, &canvas->text);
}

/* Blanks it at a new size. Without memory it has none. */
void canvas_start(struct canvas *canvas, int width, int height);

static inline struct canvas_cell *
canvas_cell(const struct canvas *canvas, int x, int y)
{
	return BUF_ITEMS(&canvas->cells, struct canvas_cell) + (size_t)y * (size_t)canvas->width +
	    x;
}

/* Part of a line. Drawing in it moves its start on. */
struct pen {
	struct canvas *canvas;
	int x, y, end;
	unsigned ink;
};

static inline struct pen
pen_on_line(struct canvas *canvas, int y, unsigned ink)
{
	return (struct pen){canvas, 0, y, canvas->width, ink};
}

static inline int
pen_room(const struct pen *pen)
{
	return MAX(pen->end - pen->x, 0);
}

/* A character one column wide, or the one that stands for it in ASCII. */
void pen_glyph(struct pen *pen, uint32_t glyph, char ascii);

/* The same, up to the end. */
void pen_fill(struct pen *pen, uint32_t glyph, char ascii);

/* As much as there is room for, and returns the rest. What cannot be seen becomes \xNN. */
struct text pen_text(struct pen *pen, struct text text);

/* The same, but it loses its middle if it must. */
void pen_text_to_fit(struct pen *pen, struct text text);

/* For our own words. */
void pen_print(struct pen *pen, const char *format, ...) PRINTF_LIKE(2);

/* Gives what is already drawn, up to the end, the pen's ink. */
void pen_tint(struct pen *pen);

/* The columns that pen_text() would fill. */
int canvas_width_of(const struct canvas *canvas, struct text text);

/* Writes the characters, with no blanks at the ends of lines. */
void canvas_write(const struct canvas *canvas, struct output *out);

#endif
