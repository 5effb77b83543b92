#include "cli/call_options.h"
#include "format/svg/svg.h"

static const struct cli_option options[] = {
    {'T', "title", offsetof(struct svg_options, title)},
    {.shared = cli_call_options},
    {0},
};

static void
run(struct cli *cli)
{
	struct svg_options chosen = {0};
	struct svg_baseline baseline = {0};

	if (!cli_start_calls(cli, &chosen.calls))
		return;
	if (cli_typed_count(cli) < 2) {
		cli_run(cli, svg_open(cli->out, &chosen));
		return;
	}
	chosen.baseline = &baseline;
	cli_run_operand(cli, 0, svg_baseline_open(cli->out, &chosen));
	diag_report(&cli->diag);
	if (!cli->diag.stopped)
		cli_run_operand(cli, 1, svg_open(cli->out, &chosen));
	svg_baseline_free(&baseline);
}

const struct program ev2svg_program = {
    .name = "ev2svg",
    .about = "draw a trace or a profile as a flame graph",
    .example = "ev2svg perf.data -o flame.svg",
    .run = run,
    .options = options,
    .operands = "[file | before after]",
    .most_operands = 2,
    .unprintable = "a picture",
};
