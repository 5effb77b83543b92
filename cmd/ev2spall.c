#include "cli/cli.h"
#include "format/spall/spall.h"

static void
run(struct cli *cli)
{
	struct spall_options chosen = {0};
	const struct cli_option options[] = {
	    {'1', NULL, "write version 1, for older viewers; it has no thread names", cli_flag,
		&chosen.version_1},
	    CLI_BUDGET_OPTION(&chosen.budget),
	    {0},
	};

	if (cli_start(cli, options))
		cli_run(cli, spall_encoder_open(cli->out, &chosen));
}

const struct program ev2spall_program = {
    .name = "ev2spall",
    .about = "turn a trace into a file for the Spall viewer",
    .example = "cpuprof2ev build.cpuprofile | ev2spall -o build.spall",
    .reads_ev = true,
    .writes_binary = true,
    .run = run,
};
