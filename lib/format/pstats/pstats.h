/* The file that Python's cProfile and profile write, and that its pstats reads. */
#ifndef FORMAT_PSTATS_PSTATS_H
#define FORMAT_PSTATS_PSTATS_H

#include "ev/ev.h"

format_probe pstats_probe;

/* Gives a sample with no time for each stack that it estimates. Memory follows the functions. */
ev_decoder pstats_decode;

#endif
