/* Reading perf.data, whose SPE trace and ordinary samples share its threads and mappings. */
#ifndef FORMAT_SPE_PERF_DATA_H
#define FORMAT_SPE_PERF_DATA_H

#include "format/perf/perf.h"
#include "format/spe/stream.h"

/* `others` is how to read the ordinary samples, or NULL to count them and to insist on SPE. */
void spe_read_perf_data(
    struct input *in, struct spe_context *context, const struct reader_options *others);

#endif
