#include "format/any.h"
#include "cli/cli.h"
#include "ev/writer.h"

static const struct cli_spec spec = {
    .name = "any2ev",
    .about = "turn a trace of any known format into ev text",
    .example = "any2ev trace.gz | evstat",
};

int
main(int argc, char **argv)
{
	struct cli cli;

	if (cli_start(&cli, &spec, NULL, argc, argv))
		cli_run(&cli, any_decode, ev_writer_open(&cli.out));
	return cli_finish(&cli);
}
