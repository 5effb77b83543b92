#include "cli/cli.h"

const struct program any2ev_program = {
    .name = "any2ev",
    .about = "turn a trace of any known format into ev text",
    .example = "any2ev trace.gz | evstat",
    .run = cli_run_reader,
};
