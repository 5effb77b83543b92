#include "cli/cli.h"
#include "ev/writer.h"
#include "timeline/nester.h"
#include "timeline/order.h"

static void
run(struct cli *cli)
{
	bool pair = false;
	bool lanes = false;
	size_t budget = SORT_DEFAULT_BUDGET;
	const struct cli_option options[] = {
	    {'p', NULL, "pair B and E into X", cli_flag, &pair},
	    {'l', NULL, "also move slices that overlap without nesting to lanes", cli_flag, &lanes},
	    CLI_BUDGET_OPTION(&budget),
	    {0},
	};

	if (cli_start(cli, options)) {
		struct ev_sink *sink = ev_writer_open(cli->out, NULL);

		if (lanes)
			sink = lanes_open(budget, NULL, sink, &cli->diag);
		else
			sink =
			    order_open(pair ? PAIR_BEGINS : PAIR_NOTHING, budget, sink, &cli->diag);
		cli_run(cli, sink);
	}
}

const struct program evsort_program = {
    .name = "evsort",
    .about = "order a trace by time, parents before children",
    .example = "evsort -p trace.json.gz | less",
    .reads_ev = true,
    .run = run,
};
