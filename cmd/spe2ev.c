#include "cli/cli.h"
#include "cli/symbol_folder.h"
#include "ev/writer.h"
#include "format/perf/perf.h"
#include "format/spe/spe.h"

/* The table gives perf.data to perf2ev, which also takes one that has no SPE data. */
static void
decode(struct input *in, const void *options, struct ev_sink *sink)
{
	if (perf_data_probe(in))
		format_run(perf_spe_decode, in, options, sink);
	else if (format_choose(in, format_named("spe")))
		format_run(spe_decode, in, options, sink);
}

static void
run(struct cli *cli)
{
	const struct cli_option options[] = {
	    CLI_SYMBOL_FOLDER_OPTION(&cli->reading.symbol_folder),
	    {0},
	};

	if (cli_start(cli, options) && check_symbol_folder(cli->reading.symbol_folder, &cli->diag))
		cli_decode(
		    cli, cli->operands[0], decode, &cli->reading, ev_writer_open(cli->out, NULL));
}

const struct program spe2ev_program = {
    .name = "spe2ev",
    .about = "turn Arm SPE samples, from perf.data or raw, into ev text",
    .example = "ssh host perf record -e arm_spe// -o - -- ./app | spe2ev | grep llc_miss",
    .run = run,
    .reads = "spe",
};
