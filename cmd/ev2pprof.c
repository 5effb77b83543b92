#include "cli/call_options.h"
#include "format/pprof/pprof.h"

static void
run(struct cli *cli)
{
	cli_write_calls(cli, pprof_open);
}

const struct program ev2pprof_program = {
    .name = "ev2pprof",
    .about = "turn a trace or a profile into a pprof profile",
    .example = "ev2pprof perf.data -o cpu.pb.gz",
    .run = run,
    .options = cli_call_options,
    .unprintable = "binary data",
};
