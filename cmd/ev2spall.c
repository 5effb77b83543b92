#include "cli/cli.h"
#include "ev/reader.h"
#include "order/sorter.h"
#include "format/spall/spall.h"

static const struct cli_spec spec = {
    .name = "ev2spall",
    .about = "turn ev text into a file for the Spall viewer",
    .example = "cpuprof2ev build.cpuprofile | ev2spall -o build.spall",
    .reads_ev = true,
    .writes_binary = true,
};

int
main(int argc, char **argv)
{
	bool version_1 = false;
	size_t budget = SORT_DEFAULT_BUDGET;
	const struct cli_option options[] = {
	    {'1', NULL, "write version 1, for older viewers; it has no thread names", cli_flag,
		&version_1},
	    CLI_BUDGET_OPTION(&budget),
	    {0},
	};
	struct cli cli;

	if (cli_start(&cli, &spec, options, argc, argv))
		cli_run(&cli, ev_decode,
		    spall_encoder_open(&cli.out, version_1 ? SPALL_V1 : SPALL_V3, budget));
	return cli_finish(&cli);
}
