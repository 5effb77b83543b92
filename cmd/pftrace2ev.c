#include "cli/cli.h"
#include "format/pftrace/pftrace.h"

static void
run(struct cli *cli)
{
	struct pftrace_options chosen = {0};
	const struct cli_option options[] = {
	    {'a', NULL, "keep every other ftrace event too, as an instant", cli_flag,
		&chosen.keeps_all},
	    CLI_BUDGET_OPTION(&chosen.budget), {0}};

	if (cli_start(cli, options))
		cli_read(cli, &chosen);
}

const struct program pftrace2ev_program = {
    .name = "pftrace2ev",
    .about = "turn a Perfetto trace of an app or a whole system into ev text",
    .example = "pftrace2ev trace.pftrace | evstat",
    .run = run,
    .reads = "pftrace",
};
