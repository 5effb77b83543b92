#include "cli/cli.h"
#include "format/fold/fold.h"

static void
run(struct cli *cli)
{
	const struct cli_option options[] = {
	    {'u', "UNIT", "what the counts are: ns, us, ms, s, bytes or any word (samples)",
		cli_string, &cli->reading.unit},
	    {0},
	};

	if (cli_start(cli, options))
		cli_read(cli);
}

const struct program fold2ev_program = {
    .name = "fold2ev",
    .about = "turn folded stacks into ev text",
    .example = "fold2ev -u us stacks.folded | ev2svg -o flame.svg",
    .run = run,
    .reads = "folded",
};
