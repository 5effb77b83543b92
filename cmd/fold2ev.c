#include "cli/cli.h"

static const struct cli_option options[] = {{'u', "input-unit"}, {0}};

const struct program fold2ev_program = {
    .name = "fold2ev",
    .about = "turn folded stacks into ev text",
    .example = "fold2ev -u us stacks.folded | ev2svg -o flame.svg",
    .run = cli_run_reader,
    .options = options,
    .reads = "folded",
};
