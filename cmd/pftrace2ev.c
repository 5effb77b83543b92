#include "cli/cli.h"

static const struct cli_option options[] = {{'a', "keep-all"}, {0, "add-sources"}, {0}};

const struct program pftrace2ev_program = {
    .name = "pftrace2ev",
    .about = "turn a Perfetto trace of an app or a whole system into ev text",
    .example = "pftrace2ev trace.pftrace | evstat",
    .run = cli_run_reader,
    .options = options,
    .reads = "pftrace",
};
