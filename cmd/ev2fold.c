#include "cli/call_options.h"
#include "format/fold/fold.h"

static void
run(struct cli *cli)
{
	cli_write_calls(cli, fold_open);
}

const struct program ev2fold_program = {
    .name = "ev2fold",
    .about = "turn a trace or a profile into folded stacks",
    .example = "ev2fold perf.data >stacks.folded",
    .run = run,
    .options = cli_call_options,
};
