/* The layout of perf.data, in its file form and its pipe form. */
#ifndef FORMAT_SPE_PERF_DATA_H
#define FORMAT_SPE_PERF_DATA_H

#include "format/spe/stream.h"
#include "io/input.h"

/* The input starts with perf's magic number. */
void spe_read_perf_data(struct input *in, struct spe_context *context);

#endif
