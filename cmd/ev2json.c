#include "cli/cli.h"
#include "format/chrome/chrome.h"

static const struct cli_option options[] = {
    {'l', "lanes"},
    {0},
};

static void
run(struct cli *cli)
{
	bool lanes = false;

	if (cli_start(cli, &lanes))
		cli_run(cli,
		    chrome_encoder_open(cli->out, &(struct chrome_options){.streams = !lanes}));
}

const struct program ev2json_program = {
    .name = "ev2json",
    .about = "turn a trace into Chrome trace JSON",
    .example = "fxt2ev trace.fxt | ev2json -o trace.json",
    .run = run,
    .options = options,
};
