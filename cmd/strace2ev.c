#include "cli/cli.h"

const struct program strace2ev_program = {
    .name = "strace2ev",
    .about = "turn a log of strace into ev text",
    .example = "strace2ev build.strace | evstat -b name -b error",
    .run = cli_run_reader,
    .reads = "strace",
};
