#include "cli/cli.h"
#include "cli/symbol_folder.h"
#include "format/perf/perf.h"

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
		cli_read(cli, &perf);
}

const struct program perf2ev_program = {
    .name = "perf2ev",
    .about = "turn the samples of Linux perf, from perf.data or perf script, into ev text",
    .example = "perf record -g -o - -- ./app | perf2ev | ev2fold",
    .run = run,
    .reads = "perf",
};
