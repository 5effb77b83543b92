#include "cli/cli.h"

static void
run(struct cli *cli)
{
	if (cli_start(cli, NULL))
		cli_read(cli);
}

const struct program any2ev_program = {
    .name = "any2ev",
    .about = "turn a trace of any known format into ev text",
    .example = "any2ev trace.gz | evstat",
    .run = run,
};
