#include <limits.h>

#include "cli/cli.h"
#include "cli/os.h"
#include "cli/trace_name.h"
#include "view/recorder.h"

#define SUFFIX ".ev.zst"

/* Beside the one input. A file that has the name already is kept, unless it is an earlier result.
 */
static void
name_output(struct cli *cli, struct buf *path)
{
	const char *input = cli->typed_operands[0];

	if (!names_file(input))
		return;
	if (cli->typed_operands[1]) {
		cli_refuse(
		    cli, "several inputs become one trace, which needs a name from --output");
		return;
	}
	trace_add_stem(path, input);
	cli->output_path = buf_printf(path, SUFFIX);
	cli->lineage.origin = input;
	cli->lineage.is_name_derived = true;
	if (str_ends(str_from(input), STR(SUFFIX)))
		cli_refuse(
		    cli, "the result would have the input's name, and needs one from --output");
}

static void
run(struct cli *cli)
{
	static struct buf path; /* the output keeps it */

	path = buf_new(&cli->diag);
	if (!cli_parse(cli, NULL))
		return;
	if (!cli->output_path)
		name_output(cli, &path);
	if (str_ends(str_from(cli->output_path), STR(".gz")))
		cli_refuse(cli, "an indexed file is zstd, so --output must not end in .gz");
	if (cli->diag.stopped || !cli_open_output(cli))
		return;
	cli->out->packing = CODEC_NONE; /* it packs its frames itself */
	cli_run(cli, indexer_open(cli->out, cli->operand_count > 1, recorder_open));
}

const struct program evindex_program = {
    .name = "evindex",
    .about = "compress and index a trace, so that any part of it comes at once",
    .example = "evindex trace.json && evcut -w step -n 50 trace.ev.zst",
    .operands = "[file|folder ...]",
    .most_operands = INT_MAX,
    .unprintable = "binary data",
    .always_shows_progress = true,
    .run = run,
};
