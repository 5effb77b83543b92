#include "cli/cli.h"

const struct program spall2ev_program = {
    .name = "spall2ev",
    .about = "turn a Spall capture into ev text",
    .example = "spall2ev game.spall | ev2json -o game.json",
    .run = cli_run_reader,
    .reads = "spall",
};
