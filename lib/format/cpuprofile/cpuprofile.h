/* V8 CPU profiles, as the flame chart that Chrome DevTools draws. See cpuprof2ev(1). */
#ifndef FORMAT_CPUPROFILE_CPUPROFILE_H
#define FORMAT_CPUPROFILE_CPUPROFILE_H

#include "ev/ev.h"
#include "ev/reader_options.h"

format_probe cpuprofile_probe;

/* For a .heapsnapshot, which has "nodes" too, and is not read. */
format_probe heap_snapshot_probe;

/* Slices come once all is read, by start, parents first. */
ev_decoder cpuprofile_decode;

#endif
