#include "format/chrome/chrome.h"
#include "cli/cli.h"
#include "ev/reader.h"

static const struct cli_spec spec = {
    .name = "ev2json",
    .about = "turn ev text into Chrome trace JSON",
    .example = "fxt2ev trace.fxt | ev2json -o trace.json",
    .reads_ev = true,
};

int
main(int argc, char **argv)
{
	struct cli cli;

	if (cli_start(&cli, &spec, NULL, argc, argv))
		cli_run(&cli, ev_decode, chrome_encoder_open(&cli.out));
	return cli_finish(&cli);
}
