#include "cli/cli.h"

static const struct cli_option options[] = {
    {'l', "add-sources"}, {'m', "no-demangle"}, {'s', "symbols"}, {0}};

const struct program perf2ev_program = {
    .name = "perf2ev",
    .about = "turn perf.data, or the text of perf script, into ev text",
    .example = "perf record -g -o - -- ./app | perf2ev | ev2fold",
    .run = cli_run_reader,
    .options = options,
    .reads = "perf",
};
