#include "cli/cli.h"
#include "ev/writer.h"
#include "format/fxt/fxt.h"

static const struct cli_spec spec = {
    .name = "fxt2ev",
    .about = "turn a Fuchsia trace into ev text",
    .example = "fxt2ev trace.fxt.gz | ev2json -o trace.json",
};

int
main(int argc, char **argv)
{
	struct cli cli;

	if (cli_start(&cli, &spec, NULL, argc, argv))
		cli_run(&cli, fxt_decode, ev_writer_open(&cli.out));
	return cli_finish(&cli);
}
