#include "cli/cli.h"
#include "format/pftrace/pftrace.h"

static void
run(struct cli *cli)
{
	struct pftrace_write_options chosen = {0};
	const struct cli_option options[] = {CLI_BUDGET_OPTION(&chosen.budget), {0}};

	if (cli_start(cli, options))
		cli_run(cli, pftrace_encoder_open(cli->out, &chosen));
}

const struct program ev2pftrace_program = {
    .name = "ev2pftrace",
    .about = "turn a trace into a Perfetto trace",
    .example = "ev2pftrace train.xplane.pb -o train.pftrace",
    .reads_ev = true,
    .writes_binary = true,
    .run = run,
};
