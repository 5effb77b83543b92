#include "cli/cli.h"
#include "format/pftrace/pftrace.h"

static void
run(struct cli *cli)
{
	if (cli_start(cli, NULL))
		cli_run(cli, pftrace_encoder_open(cli->out, NULL));
}

const struct program ev2pftrace_program = {
    .name = "ev2pftrace",
    .about = "turn a trace into a Perfetto trace",
    .example = "ev2pftrace train.xplane.pb -o train.pftrace",
    .unprintable = "binary data",
    .run = run,
};
