#include "cli/cli.h"
#include "format/cpuprofile/cpuprofile.h"

static void
run(struct cli *cli)
{
	const struct cli_option options[] = {
	    {'p', "PROCESS", "a pid or a name (from Node's file name, else 1)", cli_string,
		&cli->reading.process},
	    {'t', "TRACK", "a tid or a name (from Node's file name, else 1)", cli_string,
		&cli->reading.track},
	    {0},
	};

	if (cli_start(cli, options))
		cli_read(cli);
}

const struct program cpuprof2ev_program = {
    .name = "cpuprof2ev",
    .about = "turn a V8 CPU profile into ev text",
    .example = "cpuprof2ev build.cpuprofile | ev2spall -o build.spall",
    .run = run,
    .reads = "cpuprofile",
};
