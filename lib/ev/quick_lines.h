/* The quick way through ev text, with the widest vectors that the machine has. */
#ifndef EV_QUICK_LINES_H
#define EV_QUICK_LINES_H

#include "base/vector.h"
#include "ev/ev.h"

/*
 * Reads lines from the window for as long as each is a whole, timed event as a writer spells it.
 * The input's position is the number of the line before, and is kept so.
 */
void ev_read_quick_lines(struct input *in, struct ev_sink *sink, enum vector_path path);

/*
 * The length of the escape or the character that starts a window, if a writer spells it so; or 0.
 */
size_t ev_well_spelled_length(struct str window);

#endif
