#include "cli/cli.h"

const struct program json2ev_program = {
    .name = "json2ev",
    .about = "turn Chrome trace JSON into ev text",
    .example = "json2ev trace.json.gz | evstat",
    .run = cli_run_reader,
    .reads = "json",
};
