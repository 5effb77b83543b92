#include "cli/cli.h"

const struct program ninja2ev_program = {
    .name = "ninja2ev",
    .about = "turn ninja's log into ev text",
    .example = "ninja2ev build/.ninja_log | ev2json -o build.json",
    .run = cli_run_reader,
    .reads = "ninja",
};
