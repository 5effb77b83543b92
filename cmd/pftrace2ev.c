#include "cli/cli.h"
#include "ev/writer.h"
#include "format/pftrace/pftrace.h"

static const struct cli_spec spec = {
    .name = "pftrace2ev",
    .about = "turn a Perfetto trace, with its Android frames, into ev text",
    .example = "pftrace2ev trace.pftrace | evstat",
};

static void
decode(struct input *in, const void *options, struct ev_sink *sink)
{
	pftrace_decode(in, options, sink);
}

int
main(int argc, char **argv)
{
	struct pftrace_options chosen = {0};
	const struct cli_option options[] = {CLI_BUDGET_OPTION(&chosen.budget), {0}};
	struct cli cli;

	if (cli_start(&cli, &spec, options, argc, argv))
		cli_run_with(&cli, decode, &chosen, ev_writer_open(&cli.out));
	return cli_finish(&cli);
}
