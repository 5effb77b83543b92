#include "cli/cli.h"
#include "format/pftrace/pftrace.h"

static void
run(struct cli *cli)
{
	const struct cli_option options[] = {
	    {'a', NULL, "keep every other ftrace event too, as an instant", cli_flag,
		&cli->reading.keeps_all},
	    CLI_BUDGET_OPTION(&cli->reading.budget), {0}};

	if (cli_start(cli, options))
		cli_read(cli);
}

const struct program pftrace2ev_program = {
    .name = "pftrace2ev",
    .about = "turn a Perfetto trace of an app or a whole system into ev text",
    .example = "pftrace2ev trace.pftrace | evstat",
    .run = run,
    .reads = "pftrace",
};
