#include "cli/cli.h"

static void
run(struct cli *cli)
{
	if (cli_start(cli, NULL))
		cli_read(cli);
}

const struct program json2ev_program = {
    .name = "json2ev",
    .about = "turn Chrome trace JSON into ev text",
    .example = "json2ev trace.json.gz | evstat",
    .run = run,
    .reads = "json",
};
