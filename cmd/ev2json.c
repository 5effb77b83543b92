#include "cli/cli.h"
#include "format/chrome/chrome.h"

static void
run(struct cli *cli)
{
	if (cli_start(cli, NULL))
		cli_run(cli, chrome_encoder_open(cli->out, NULL));
}

const struct program ev2json_program = {
    .name = "ev2json",
    .about = "turn a trace into Chrome trace JSON",
    .example = "fxt2ev trace.fxt | ev2json -o trace.json",
    .reads_ev = true,
    .run = run,
};
