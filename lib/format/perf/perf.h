/* Linux perf's recordings, and the text of perf script. */
#ifndef FORMAT_PERF_PERF_H
#define FORMAT_PERF_PERF_H

#include "ev/ev.h"
#include "ev/reader_options.h"

format_probe perf_data_probe, perf_script_probe;

/* All the samples of a perf.data, ordinary and SPE alike. */
ev_decoder perf_data_decode;

/* Only its SPE samples, which it must have. */
ev_decoder perf_spe_decode;

ev_decoder perf_script_decode;

#endif
