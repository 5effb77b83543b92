#include "cli/cli.h"

static void
run(struct cli *cli)
{
	if (cli_start(cli, NULL))
		cli_read(cli);
}

const struct program speedscope2ev_program = {
    .name = "speedscope2ev",
    .about = "turn a speedscope file into ev text",
    .example = "speedscope2ev app.speedscope.json | evstat",
    .run = run,
    .reads = "speedscope",
};
