#include "cli/cli.h"

static const struct cli_option options[] = {{'a', "keep-all"}, {0}};

const struct program gotrace2ev_program = {
    .name = "gotrace2ev",
    .about = "turn a Go execution trace into ev text",
    .example = "gotrace2ev trace.out | ev2pftrace -o trace.pftrace",
    .run = cli_run_reader,
    .options = options,
    .reads = "gotrace",
};
