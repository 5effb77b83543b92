#include "cli/cli.h"
#include "format/spall/spall.h"

static const struct cli_option options[] = {
    {'1', "spall-v1", offsetof(struct spall_options, version_1)},
    {0},
};

static void
run(struct cli *cli)
{
	struct spall_options chosen = {0};

	if (!cli_start(cli, &chosen))
		return;
	cli_run(cli, spall_encoder_open(cli->out, &chosen));
}

const struct program ev2spall_program = {
    .name = "ev2spall",
    .about = "turn a trace into a file for the Spall viewer",
    .example = "cpuprof2ev build.cpuprofile | ev2spall -o build.spall",
    .unprintable = "binary data",
    .run = run,
    .options = options,
};
