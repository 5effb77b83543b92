/* V8's sampled heap profiles, as stack samples in bytes. See heapprof2ev(1). */
#ifndef FORMAT_HEAPPROFILE_HEAPPROFILE_H
#define FORMAT_HEAPPROFILE_HEAPPROFILE_H

#include "ev/ev.h"

format_probe heapprofile_probe;

/* Samples come once the tree is read, callers first. */
ev_decoder heapprofile_decode;

#endif
