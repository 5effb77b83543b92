#include "cli/cli.h"
#include "format/ftrace/ftrace.h"

static void
run(struct cli *cli)
{
	const struct cli_option options[] = {
	    {'a', NULL, "keep every other ftrace event too, as an instant with its fields",
		cli_flag, &cli->reading.keeps_all},
	    {0},
	};

	if (cli_start(cli, options))
		cli_read(cli);
}

const struct program ftrace2ev_program = {
    .name = "ftrace2ev",
    .about = "turn the text of ftrace, trace-cmd, atrace or systrace into ev text",
    .example = "adb shell atrace -t 5 sched gfx view | ftrace2ev | evstat",
    .run = run,
    .reads = "ftrace",
};
