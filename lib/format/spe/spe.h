/* Arm Statistical Profiling Extension samples: from perf.data, as a file or a pipe, or raw. */
#ifndef FORMAT_SPE_SPE_H
#define FORMAT_SPE_SPE_H

#include "format/perf/perf.h"

/* Zeroed, these are the defaults. */
struct spe_options {
	const char *symbol_folder; /* searched for ELF files before this machine's own paths */
};

format_probe spe_probe;

/* Raw data, or the SPE samples of a perf.data, which must have some. */
ev_decoder spe_decode;

#endif
