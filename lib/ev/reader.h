/* ev text to events. */
#ifndef EV_READER_H
#define EV_READER_H

#include "ev/ev.h"

/*
 * An ev_decoder. Malformed lines are counted and passed over. The status and counts of trailers,
 * and a trailer that is missing, go to the diag. Memory grows with the longest line only.
 */
void ev_decode(struct input *in, struct ev_sink *sink);

#endif
