/* The table of formats, for the page: name, description, reader, writer and output suffix. */
#include "cli/cli.h"

static void
run(struct cli *cli)
{
	if (!cli_start(cli, NULL))
		return;
	for (const struct format *format = formats; format->name; format++) {
		const char *cells[] = {format->name, format->description, format->reader,
		    format->writer, format->output_suffix};

		for (size_t i = 0; i < COUNT_OF(cells); i++) {
			buf_add(&cli->out->buf, str_from(cells[i]));
			buf_add_byte(&cli->out->buf, i + 1 < COUNT_OF(cells) ? '\t' : '\n');
		}
	}
}

const struct program formats_program = {
    .name = "formats",
    .about = "list the formats for the page",
    .example = "formats",
    .run = run,
};
