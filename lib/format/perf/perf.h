/* Linux perf's recordings, and the text of perf script. */
#ifndef FORMAT_PERF_PERF_H
#define FORMAT_PERF_PERF_H

#include "ev/ev.h"

format_probe perf_data_probe, perf_script_probe;

#endif
