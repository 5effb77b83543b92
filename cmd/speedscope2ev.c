#include "cli/cli.h"

const struct program speedscope2ev_program = {
    .name = "speedscope2ev",
    .about = "turn a speedscope file into ev text",
    .example = "speedscope2ev app.speedscope.json | evstat",
    .run = cli_run_reader,
    .reads = "speedscope",
};
