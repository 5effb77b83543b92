#include "cli/cli.h"

static void
run(struct cli *cli)
{
	if (cli_start(cli, NULL))
		cli_read(cli);
}

const struct program fxt2ev_program = {
    .name = "fxt2ev",
    .about = "turn a Fuchsia trace into ev text",
    .example = "fxt2ev trace.fxt.gz | ev2json -o trace.json",
    .run = run,
    .reads = "fxt",
};
