/* The JSON of the Firefox Profiler: raw, as Firefox writes it, or processed, as samply does. */
#ifndef FORMAT_FIREFOX_FIREFOX_H
#define FORMAT_FIREFOX_FIREFOX_H

#include "ev/ev.h"

format_probe firefox_probe;

/* Reads the input twice, since tables may follow their users. It holds only names and stacks. */
ev_decoder firefox_decode;

#endif
