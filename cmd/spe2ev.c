#include "cli/cli.h"
#include "ev/writer.h"
#include "format/spe/spe.h"

static const struct cli_spec spec = {
    .name = "spe2ev",
    .about = "turn Arm SPE samples, from perf.data or raw, into ev text",
    .example = "ssh host perf record -e arm_spe// -o - -- ./app | spe2ev | grep llc_miss",
};

static void
decode(struct input *in, const void *options, struct ev_sink *sink)
{
	spe_decode(in, options, sink);
}

int
main(int argc, char **argv)
{
	struct spe_options spe = {0};
	const struct cli_option options[] = {
	    {'s', "DIR", "look under DIR for the programs and libraries that name functions",
		cli_string, &spe.symbol_folder},
	    {0},
	};
	struct cli cli;

	if (cli_start(&cli, &spec, options, argc, argv))
		cli_run_with(&cli, decode, &spe, ev_writer_open(&cli.out));
	return cli_finish(&cli);
}
