#include "cli/cli.h"
#include "ev/reader.h"
#include "order/sorter.h"
#include "format/pftrace/pftrace.h"

static const struct cli_spec spec = {
    .name = "ev2pftrace",
    .about = "turn ev text into a Perfetto trace",
    .example = "xplane2ev train.xplane.pb | ev2pftrace -o train.pftrace",
    .reads_ev = true,
    .writes_binary = true,
};

int
main(int argc, char **argv)
{
	size_t budget = SORT_DEFAULT_BUDGET;
	const struct cli_option options[] = {CLI_BUDGET_OPTION(&budget), {0}};
	struct cli cli;

	if (cli_start(&cli, &spec, options, argc, argv))
		cli_run(&cli, ev_decode, pftrace_encoder_open(&cli.out, budget));
	return cli_finish(&cli);
}
