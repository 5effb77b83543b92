/* Arm Statistical Profiling Extension samples, raw. A container of them uses stream.h. */
#ifndef FORMAT_SPE_SPE_H
#define FORMAT_SPE_SPE_H

#include "ev/ev.h"

format_probe spe_probe;
ev_decoder spe_decode;

#endif
