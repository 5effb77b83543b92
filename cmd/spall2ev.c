#include "cli/cli.h"

static void
run(struct cli *cli)
{
	if (cli_start(cli, NULL))
		cli_read(cli);
}

const struct program spall2ev_program = {
    .name = "spall2ev",
    .about = "turn a Spall capture into ev text",
    .example = "spall2ev game.spall | ev2json -o game.json",
    .run = run,
    .reads = "spall",
};
