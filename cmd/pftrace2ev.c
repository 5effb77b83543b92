#include "cli/cli.h"

static const struct cli_option options[] = {{'a', "keep-all"}, {0}};

static void
run(struct cli *cli)
{
	if (!cli_start(cli, NULL))
		return;
	cli->reading.budget = cli->budget;
	cli_read(cli);
}

const struct program pftrace2ev_program = {
    .name = "pftrace2ev",
    .about = "turn a Perfetto trace of an app or a whole system into ev text",
    .example = "pftrace2ev trace.pftrace | evstat",
    .run = run,
    .options = options,
    .reads = "pftrace",
};
