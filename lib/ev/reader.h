/* ev text to events. */
#ifndef EV_READER_H
#define EV_READER_H

#include "ev/ev.h"

/* How many lines may fail, with none good, before an input is given up. */
#define EV_MOST_BAD_FIRST_LINES 100

format_probe ev_probe;

/*
 * Malformed lines are counted and passed over. The status and counts of trailers,
 * and a trailer that is missing, go to the diag. Memory grows with the longest line only.
 */
ev_decoder ev_decode;

#endif
