#include "cli/cli.h"
#include "format/chrome/chrome.h"

static void
run(struct cli *cli)
{
	struct chrome_options chosen = {0};
	bool lanes = false;
	const struct cli_option options[] = {
	    {'l', NULL, "first sort, pair B and E, and move overlapping slices to lanes", cli_flag,
		&lanes},
	    CLI_BUDGET_OPTION(&chosen.budget),
	    {0},
	};

	if (!cli_start(cli, options))
		return;
	chosen.streams = !lanes;
	cli_run(cli, chrome_encoder_open(cli->out, &chosen));
}

const struct program ev2json_program = {
    .name = "ev2json",
    .about = "turn a trace into Chrome trace JSON",
    .example = "fxt2ev trace.fxt | ev2json -o trace.json",
    .reads_ev = true,
    .run = run,
};
