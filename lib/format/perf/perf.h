/* Linux perf's recordings, and the text of perf script. */
#ifndef FORMAT_PERF_PERF_H
#define FORMAT_PERF_PERF_H

#include "ev/ev.h"

/* Zeroed, these are the defaults. */
struct perf_options {
	const char *symbol_folder; /* searched before this machine's own paths */
	bool keeps_mangled; /* names */
};

format_probe perf_data_probe, perf_script_probe;

/* All the samples of a perf.data, ordinary and SPE alike. */
ev_decoder perf_data_decode;

/* Only its SPE samples, which it must have. */
ev_decoder perf_spe_decode;

ev_decoder perf_script_decode;

#endif
