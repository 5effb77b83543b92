#include "cli/cli.h"

static const struct cli_option options[] = {{0, "add-sources"}, {0}};

const struct program jfr2ev_program = {
    .name = "jfr2ev",
    .about = "turn a Java flight recording into ev text",
    .example = "jfr2ev app.jfr | evstat -e allocation",
    .run = cli_run_reader,
    .options = options,
    .reads = "jfr",
};
