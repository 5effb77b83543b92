#include "cli/cli.h"
#include "format/pprof/pprof.h"

static void
run(struct cli *cli)
{
	const struct cli_option options[] = {
	    {'e', "TYPE", "weigh samples by this type of value, not the profile's default",
		cli_string, &cli->reading.type},
	    {0},
	};

	if (cli_start(cli, options))
		cli_read(cli);
}

const struct program pprof2ev_program = {
    .name = "pprof2ev",
    .about = "turn a pprof profile into ev text",
    .example = "pprof2ev -e alloc_space heap.pprof | evstat",
    .run = run,
    .reads = "pprof",
};
