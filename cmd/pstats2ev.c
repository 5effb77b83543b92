#include "cli/cli.h"

static const struct cli_option options[] = {{0, "add-sources"}, {0}};

const struct program pstats2ev_program = {
    .name = "pstats2ev",
    .about = "turn a profile of Python's cProfile into ev text",
    .example = "pstats2ev app.prof | evtree -f parse",
    .run = cli_run_reader,
    .options = options,
    .reads = "pstats",
};
