#include "cli/cli.h"
#include "format/xspace/xspace.h"

static void
run(struct cli *cli)
{
	const struct cli_option options[] = {
	    {'a', NULL, "keep all planes, events and stats", cli_flag, &cli->reading.keeps_all},
	    {'f', NULL, "draw flows between linked events", cli_flag, &cli->reading.flows},
	    {'n', NULL, "give each op its framework name and scope", cli_flag,
		&cli->reading.op_names},
	    {'s', NULL, "write values as strings, exactly as XLA does", cli_flag,
		&cli->reading.as_xla},
	    {0},
	};

	if (cli_start(cli, options))
		cli_read(cli);
}

const struct program xplane2ev_program = {
    .name = "xplane2ev",
    .about = "turn an XSpace from JAX, TensorFlow or ZML into ev text",
    .example = "xplane2ev -f host.xplane.pb | ev2json -o host.json",
    .run = run,
    .reads = "xspace",
};
