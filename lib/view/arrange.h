/*
 * The first step of lineup_fit(). Where there is room for all, tracks keep the order that the trace
 * gives them. Where there is not, the busiest come first.
 */
#ifndef VIEW_ARRANGE_H
#define VIEW_ARRANGE_H

#include "view/lineup.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Puts the entries in order, each process before its tracks, and sets what they need. */
void lineup_arrange(struct lineup *lineup, struct ev_window window, size_t room, uint32_t first);

#endif
