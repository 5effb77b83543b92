/* ev text to events. */
#ifndef EV_READER_H
#define EV_READER_H

#include "ev/ev.h"

format_probe ev_probe;

/*
 * Malformed lines are counted and passed over. The status and counts of trailers,
 * and a trailer that is missing, go to the diag. Memory grows with the longest line only.
 */
ev_decoder ev_decode;

#endif
