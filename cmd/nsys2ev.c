#include "cli/cli.h"

const struct program nsys2ev_program = {
    .name = "nsys2ev",
    .about = "turn the SQLite export of Nsight Systems into ev text",
    .example = "nsys2ev report.sqlite | ev2pftrace -o report.pftrace",
    .run = cli_run_reader,
    .reads = "nsys",
};
