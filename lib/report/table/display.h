/* Text as a terminal shows it. */
#ifndef REPORT_TABLE_DISPLAY_H
#define REPORT_TABLE_DISPLAY_H

#include "ev/text.h"

/* The columns that display_add() would fill, given room. */
size_t display_width(struct text text);

/*
 * Appends a text, and returns the columns that it fills. Characters that cannot be seen, or that
 * change the direction of writing, become \xNN. A text wider than `room` has "..." in place of its
 * middle.
 */
size_t display_add(struct buf *to, struct text text, size_t room);

#endif
