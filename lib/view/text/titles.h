/* What stands at the left of a timeline's lines. */
#ifndef VIEW_TEXT_TITLES_H
#define VIEW_TEXT_TITLES_H

#include "view/lineup.h"
#include "view/text/canvas.h"

/* The title starts at `title_line`. A counter's greatest value, or the rows that are hidden,
 * follow. */
void draw_track_title(
    const struct lineup *lineup, struct pen pen, struct lineup_line line, uint32_t title_line);

/* That of an open process may go past the pen's end. Returns the column after it. */
int draw_process_title(
    const struct lineup *lineup, struct pen pen, const struct lineup_entry *entry);

#endif
