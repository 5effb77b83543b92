#include "cli/cli.h"

static const struct cli_option options[] = {{'e', "sample-type"}, {0, "add-sources"}, {0}};

const struct program pprof2ev_program = {
    .name = "pprof2ev",
    .about = "turn a pprof profile into ev text",
    .example = "pprof2ev -e alloc_space heap.pprof | evstat",
    .run = cli_run_reader,
    .options = options,
    .reads = "pprof",
};
