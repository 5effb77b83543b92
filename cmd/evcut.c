#include "cli/pieces.h"
#include "cli/window_options.h"
#include "ev/writer.h"

struct request {
	struct cut_options cut;
	struct cut_pieces pieces;
};

static void
work(struct cli *cli, struct cut_options *cut, struct cut_pieces *pieces)
{
	bool splits = pieces->length || pieces->count;

	if (pieces->length && pieces->count)
		cli_refuse(cli, "--split-every does not go with --split-into");
	else if (splits && (!cli->output_path || strcmp(cli->output_path, "-") == 0))
		cli_refuse(cli, "pieces need a name from --output");
	else if (splits)
		pieces_write(cli, cut, *pieces);
	else if (cli_open_output(cli))
		cli_decode(cli, cut_decode, cut, ev_writer_open(cli->out, NULL));
}

static const struct cli_option options[] = {
    {.offset = REQUEST(cut), .shared = cli_window_options},
    {'i', "include", REQUEST(cut.selector)},
    {'x', "exclude", REQUEST(cut.selector)},
    {'a', "where", REQUEST(cut.selector)},
    {'t', "kind", REQUEST(cut.selector), selector_keep_kinds},
    {'T', "exclude-kind", REQUEST(cut.selector)},
    {'d', "min-duration", REQUEST(cut.shortest)},
    {'B', "max-size", REQUEST(cut.most_bytes)},
    {'N', "max-events", REQUEST(cut.most_events)},
    {'A', "no-arguments", REQUEST(cut.no_args)},
    {'z', "from-zero", REQUEST(cut.to_zero)},
    {'p', "split-every", REQUEST(pieces.length)},
    {'P', "split-into", REQUEST(pieces.count)},
    {0},
};

static void
run(struct cli *cli)
{
	static struct request request; /* too large for a small stack */

	request.cut.reading = &cli->reading;
	if (cli_parse(cli, &request) && cli_check_window(cli, &request.cut))
		work(cli, &request.cut, &request.pieces);
}

const struct program evcut_program = {
    .name = "evcut",
    .about = "make a trace smaller, and keep it whole",
    .example = "evcut -w train -n 50 -z host.xplane.pb | ev2json -o step50.json",
    .run = run,
    .options = options,
};
