#include "cli/cli.h"
#include "format/fold/fold.h"
#include "order/sorter.h"

static void
run(struct cli *cli)
{
	struct fold_options fold = {.budget = SORT_DEFAULT_BUDGET, .depth = FOLD_DEFAULT_DEPTH};
	const struct cli_option options[] = {
	    {'p', NULL, "start each stack with its process", cli_flag, &fold.processes},
	    {'t', NULL, "start each stack with its track, after any process", cli_flag,
		&fold.tracks},
	    {'a', NULL, "take async slices too", cli_flag, &fold.async},
	    {'d', "DEPTH", "count deeper slices as their ancestor at this depth (4096)", cli_count,
		&fold.depth},
	    CLI_BUDGET_OPTION(&fold.budget),
	    {0},
	};

	if (cli_start(cli, options))
		cli_run(cli, fold_open(cli->out, &fold));
}

const struct program ev2fold_program = {
    .name = "ev2fold",
    .about = "turn a trace into folded stacks, for flame graphs",
    .example = "fxt2ev trace.fxt | ev2fold | flamegraph.pl --countname ns >flame.svg",
    .reads_ev = true,
    .run = run,
};
