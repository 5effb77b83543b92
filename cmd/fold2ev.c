#include "cli/cli.h"
#include "format/fold/fold.h"

static void
run(struct cli *cli)
{
	struct fold_options chosen = {0};
	const struct cli_option options[] = {
	    {'u', "UNIT", "what the counts are: ns, us, ms, s, bytes or any word (samples)",
		cli_string, &chosen.unit},
	    {0},
	};

	if (cli_start(cli, options))
		cli_read(cli, &chosen);
}

const struct program fold2ev_program = {
    .name = "fold2ev",
    .about = "turn folded stacks into ev text",
    .example = "fold2ev -u us stacks.folded | ev2svg -o flame.svg",
    .run = run,
    .reads = "folded",
};
