/* Arm Statistical Profiling Extension samples: from perf.data, as a file or a pipe, or raw. */
#ifndef FORMAT_SPE_SPE_H
#define FORMAT_SPE_SPE_H

#include "format/perf/perf.h"

format_probe spe_probe;

/* Raw data, or the SPE samples of a perf.data, which must have some. */
ev_decoder spe_decode;

#endif
