#include "cli/cli.h"
#include "format/perf/perf.h"
#include "format/spe/spe.h"

static const struct cli_option options[] = {{'s', "symbols"}, {0}};

/* The table gives perf.data to perf2ev, which also takes one that has no SPE data. */
static void
decode(struct input *in, const void *reading, struct ev_sink *sink)
{
	if (perf_data_probe(in))
		format_run(perf_spe_decode, in, reading, sink);
	else if (format_choose(in, format_named("spe")))
		format_run(spe_decode, in, reading, sink);
}

const struct program spe2ev_program = {
    .name = "spe2ev",
    .about = "turn Arm SPE samples, from perf.data or raw, into ev text",
    .example = "perf record -e arm_spe// -o - -- ./app | spe2ev | grep llc_miss",
    .run = cli_run_reader,
    .options = options,
    .reads = "spe",
    .decode = decode,
};
