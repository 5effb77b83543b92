/* Whichever format an input has. */
#ifndef FORMAT_ANY_H
#define FORMAT_ANY_H

#include "ev/ev.h"

/* An ev_decoder that tells the format from the first bytes, and reads it with default options. */
void any_decode(struct input *in, struct ev_sink *sink);

#endif
