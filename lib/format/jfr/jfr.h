/* Java Flight Recorder's files, as the JDK and async-profiler write them. */
#ifndef FORMAT_JFR_JFR_H
#define FORMAT_JFR_JFR_H

#include "ev/ev.h"
#include "ev/reader_options.h"

format_probe jfr_probe;

/* Seeks, since a chunk's names come after its events. It holds the names of one chunk at a time. */
ev_decoder jfr_decode;

#endif
