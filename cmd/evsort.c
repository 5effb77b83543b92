#include "cli/cli.h"
#include "ev/writer.h"
#include "timeline/nester.h"
#include "timeline/order.h"

struct request {
	bool pair, lanes;
};

static const struct cli_option options[] = {
    {'p', "pair", REQUEST(pair)},
    {'l', "lanes", REQUEST(lanes)},
    {0},
};

static void
run(struct cli *cli)
{
	struct request request = {0};

	if (!cli_start(cli, &request))
		return;

	struct ev_sink *writer = ev_writer_open(cli->out, NULL);
	if (request.lanes)
		cli_run(cli, lanes_open(NULL, writer, &cli->diag));
	else
		cli_run(cli,
		    order_open(
			request.pair ? PAIR_BEGINS : PAIR_NOTHING, SHARE_ALL, writer, &cli->diag));
}

const struct program evsort_program = {
    .name = "evsort",
    .about = "order a trace by time, parents before children",
    .example = "evsort -p trace.json.gz | less",
    .run = run,
    .options = options,
};
