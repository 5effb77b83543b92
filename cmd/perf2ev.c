#include "cli/cli.h"
#include "cli/symbol_folder.h"
#include "format/perf/perf.h"

static void
run(struct cli *cli)
{
	const struct cli_option options[] = {
	    {'m', NULL, "leave the names of C++, Rust and OCaml functions mangled", cli_flag,
		&cli->reading.keeps_mangled},
	    CLI_SYMBOL_FOLDER_OPTION(&cli->reading.symbol_folder),
	    {0},
	};

	if (cli_start(cli, options) && check_symbol_folder(cli->reading.symbol_folder, &cli->diag))
		cli_read(cli);
}

const struct program perf2ev_program = {
    .name = "perf2ev",
    .about = "turn the samples of Linux perf, from perf.data or perf script, into ev text",
    .example = "perf record -g -o - -- ./app | perf2ev | ev2fold",
    .run = run,
    .reads = "perf",
};
