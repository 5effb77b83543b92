/* Text as a terminal shows it. */
#ifndef REPORT_TABLE_DISPLAY_H
#define REPORT_TABLE_DISPLAY_H

#include "ev/text.h"

#define DISPLAY_DOTS "..."

/* A character or an escape, which is shown whole or not at all. */
struct symbol {
	struct str bytes;
	size_t width;
	uint32_t code_point; /* 0 for ASCII */
	bool is_invisible; /* so each byte is shown as \xNN */
};

/* Consumes the first symbol of a text that is not empty. */
struct symbol display_take(struct text *text);

/* The columns that display_add() would fill, given room. */
size_t display_width(struct text text);

/*
 * Appends a text, and returns the columns that it fills. Characters that cannot be seen, or that
 * change the direction of writing, become \xNN. A text wider than `room` has "..." in place of its
 * middle.
 */
size_t display_add(struct buf *to, struct text text, size_t room);

/* The same, with "..." in place of its end. */
size_t display_add_start(struct buf *to, struct text text, size_t room);

#endif
