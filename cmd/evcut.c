#include "cli/pieces.h"
#include "ev/writer.h"
#include "filter/cut/cut.h"

struct request {
	struct cut_options cut;
	struct cut_pieces pieces;
};

static const char *
parse_edge(const char *text, void *into)
{
	struct cut_edge *edge = into;

	edge->kind = *text == '+' ? CUT_FROM_START : CUT_ABSOLUTE;
	return cli_time(text + (*text == '+'), &edge->time);
}

static void
work(struct cli *cli, struct cut_options *cut, struct cut_pieces *pieces)
{
	bool splits = pieces->length || pieces->count;
	bool numbered = cut->window_number;
	bool has_slice = cut->slice.keys & KEYS_BUT_ARGUMENTS;

	cut->window_number += !numbered;
	selector_warn_of_slips(&cut->slice, &cli->diag);
	if (has_slice && (cut->begin.kind || cut->end.kind))
		cli_refuse(cli, "--during does not go with --begin or --end");
	else if (cut->begin.kind && cut->begin.kind == cut->end.kind &&
	    cut->begin.time >= cut->end.time)
		cli_refuse(cli, "--end must be later than --begin");
	else if ((numbered || cut->slice.count) && !has_slice)
		cli_refuse(cli, "--nth and --slice-where need --during");
	else if (pieces->length && pieces->count)
		cli_refuse(cli, "--split-every does not go with --split-into");
	else if (splits && (!cli->output_path || strcmp(cli->output_path, "-") == 0))
		cli_refuse(cli, "pieces need a name from --output");
	else if (splits)
		pieces_write(cli, cut, *pieces);
	else if (cli_open_output(cli))
		cli_decode(cli, cli->operands[0], cut_decode, cut, ev_writer_open(cli->out, NULL));
}

static const struct cli_option options[] = {
    {'b', "begin", REQUEST(cut.begin), parse_edge},
    {'e', "end", REQUEST(cut.end), parse_edge},
    {'w', "during", REQUEST(cut.slice)},
    {'W', "slice-where", REQUEST(cut.slice)},
    {'n', "nth", REQUEST(cut.window_number)},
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
	if (cli_parse(cli, &request))
		work(cli, &request.cut, &request.pieces);
}

const struct program evcut_program = {
    .name = "evcut",
    .about = "make a trace smaller, and keep it whole",
    .example = "evcut -w train -n 50 -z host.xplane.pb | ev2json -o step50.json",
    .run = run,
    .options = options,
};
