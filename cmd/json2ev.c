#include "format/chrome/chrome.h"
#include "cli/cli.h"
#include "ev/writer.h"

static const struct cli_spec spec = {
    .name = "json2ev",
    .about = "turn Chrome trace JSON into ev text",
    .example = "json2ev trace.json.gz | evstat",
};

int
main(int argc, char **argv)
{
	struct cli cli;

	if (cli_start(&cli, &spec, NULL, argc, argv))
		cli_run(&cli, chrome_decode, ev_writer_open(&cli.out));
	return cli_finish(&cli);
}
