/* The .ninja_log of a build folder. See ninja2ev(1). */
#ifndef FORMAT_NINJA_NINJA_H
#define FORMAT_NINJA_NINJA_H

#include "ev/ev.h"

format_probe ninja_probe;

/* Slices come once all is read, by start. */
ev_decoder ninja_decode;

#endif
