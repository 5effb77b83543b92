/* The quick way through ev text, with the widest vectors that the machine has. */
#ifndef EV_QUICK_LINES_H
#define EV_QUICK_LINES_H

#include "base/vector.h"
#include "ev/feed.h"

/* Consumes lines for as long as each is a whole, timed event as a writer spells it. */
void ev_read_quick_lines(struct feed_lines *lines, struct ev_block *block, enum vector_path path);

#endif
