#include "cli/cli.h"

static const struct cli_option options[] = {
    {'l', "add-sources"}, {'m', "no-demangle"}, {'s', "symbols"}, {0}};

const struct program firefox2ev_program = {
    .name = "firefox2ev",
    .about = "turn a profile of Firefox or samply into ev text",
    .example = "firefox2ev profile.json.gz | evstat",
    .run = cli_run_reader,
    .options = options,
    .reads = "firefox",
};
