#include "cli/cli.h"
#include "ev/reader.h"
#include "format/fold/fold.h"
#include "order/sorter.h"

static const struct cli_spec spec = {
    .name = "ev2fold",
    .about = "turn ev text into folded stacks, for flame graphs",
    .example = "fxt2ev trace.fxt | ev2fold | flamegraph.pl --countname ns >flame.svg",
    .reads_ev = true,
};

int
main(int argc, char **argv)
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
	struct cli cli;

	if (cli_start(&cli, &spec, options, argc, argv))
		cli_run(&cli, ev_decode, fold_open(&fold, &cli.out));
	return cli_finish(&cli);
}
