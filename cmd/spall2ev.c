#include "cli/cli.h"
#include "ev/writer.h"
#include "format/spall/spall.h"

static const struct cli_spec spec = {
    .name = "spall2ev",
    .about = "turn a Spall capture into ev text",
    .example = "spall2ev game.spall | ev2json -o game.json",
};

int
main(int argc, char **argv)
{
	struct cli cli;

	if (cli_start(&cli, &spec, NULL, argc, argv))
		cli_run(&cli, spall_decode, ev_writer_open(&cli.out));
	return cli_finish(&cli);
}
