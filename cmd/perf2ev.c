#include "cli/cli.h"
#include "cli/symbol_folder.h"
#include "ev/writer.h"
#include "format/perf/perf.h"

/* Both of perf's formats are this program's. */
static void
decode(struct input *in, const void *options, struct ev_sink *sink)
{
	ev_decoder *chosen =
	    format_choose(in, format_named(perf_script_probe(in) ? "perf-script" : "perf"));

	if (chosen)
		format_run(chosen, in, options, sink);
}

static void
run(struct cli *cli)
{
	struct perf_options perf = {0};
	const struct cli_option options[] = {
	    {'m', NULL, "leave the names of C++, Rust and OCaml functions mangled", cli_flag,
		&perf.keeps_mangled},
	    CLI_SYMBOL_FOLDER_OPTION(&perf.symbol_folder),
	    {0},
	};

	if (cli_start(cli, options) && check_symbol_folder(perf.symbol_folder, &cli->diag))
		cli_decode(cli, cli->operands[0], decode, &perf, ev_writer_open(cli->out, NULL));
}

const struct program perf2ev_program = {
    .name = "perf2ev",
    .about = "turn the samples of Linux perf, from perf.data or perf script, into ev text",
    .example = "perf record -g -o - -- ./app | perf2ev | ev2fold",
    .run = run,
    .reads = "perf",
};
