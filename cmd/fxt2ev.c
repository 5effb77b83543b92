#include "cli/cli.h"

const struct program fxt2ev_program = {
    .name = "fxt2ev",
    .about = "turn a Fuchsia trace into ev text",
    .example = "fxt2ev trace.fxt.gz | ev2json -o trace.json",
    .run = cli_run_reader,
    .reads = "fxt",
};
