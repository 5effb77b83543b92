#include "cli/call_options.h"
#include "cli/recording_folder.h"
#include "cli/sheet_options.h"
#include "report/tree/tree.h"

struct request {
	struct tree_options tree;
	struct cli_sheet sheet;
};

static const struct cli_option options[] = {
    {.shared = cli_call_options},
    {'T', "as-tree", REQUEST(tree.as_tree)},
    {0, "source", REQUEST(tree.source_folder)},
    {'F', "format", REQUEST(sheet)},
    {'n', "rows", REQUEST(sheet)},
    {'W', "width", REQUEST(sheet)},
    {0},
};

static void
run(struct cli *cli)
{
	struct request request = {0};
	struct tree_report *report;
	struct stat input;

	if (!cli_start_calls(cli, &request.tree.calls))
		return;
	request.tree.sheet = cli_sheet_options(cli, &request.sheet);
	if (cli->operand_count == 1 && recording_stat(cli->operands[0], &input) == 0 &&
	    S_ISREG(input.st_mode))
		request.tree.recorded = input.st_mtime;
	if (!(report = tree_report_open(&request.tree, cli->out)))
		return;
	if (!cli_typed_count(cli))
		cli_run(cli, tree_report_add(report));
	for (size_t i = 0; i < cli_typed_count(cli) && !cli->diag.stopped; i++) {
		cli_run_operand(cli, i, tree_report_add(report));
		diag_report(&cli->diag);
	}
	tree_report_close(report);
}

const struct program evtree_program = {
    .name = "evtree",
    .about = "show the call tree, or one function's callers and hot lines",
    .example = "evtree --focus parse perf.data",
    .operands = "[file|folder | before after]",
    .most_operands = 2,
    .run = run,
    .options = options,
};
