/* The layout of perf.data, in its file form and its pipe form. */
#ifndef SPE_PERF_DATA_H
#define SPE_PERF_DATA_H

#include "base/input.h"
#include "spe/stream.h"

/* The input starts with perf's magic number. */
void spe_read_perf_data(struct input *in, struct spe_context *context);

#endif
