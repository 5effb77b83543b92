#include "cli/cli.h"
#include "format/cpuprofile/cpuprofile.h"
#include "ev/writer.h"

static const struct cli_spec spec = {
    .name = "cpuprof2ev",
    .about = "turn a V8 CPU profile into ev text",
    .example = "cpuprof2ev build.cpuprofile | ev2spall -o build.spall",
};

static void
decode(struct input *in, const void *options, struct ev_sink *sink)
{
	cpuprofile_decode(in, options, sink);
}

int
main(int argc, char **argv)
{
	struct cpuprofile_options chosen = {0};
	const struct cli_option options[] = {
	    {'p', "PROCESS", "a pid or a name (from Node's file name, else 1)", cli_string,
		&chosen.process},
	    {'t', "TRACK", "a tid or a name (from Node's file name, else 1)", cli_string,
		&chosen.track},
	    {0},
	};
	struct cli cli;

	if (cli_start(&cli, &spec, options, argc, argv))
		cli_run_with(&cli, decode, &chosen, ev_writer_open(&cli.out));
	return cli_finish(&cli);
}
