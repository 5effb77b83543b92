#include "cli/call_options.h"
#include "format/speedscope/speedscope.h"

static void
run(struct cli *cli)
{
	cli_write_calls(cli, speedscope_open);
}

const struct program ev2speedscope_program = {
    .name = "ev2speedscope",
    .about = "turn a trace or a profile into a speedscope file",
    .example = "ev2speedscope trace.fxt -o trace.speedscope.json",
    .run = run,
    .options = cli_call_options,
};
