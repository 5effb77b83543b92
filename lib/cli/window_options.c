#include "cli/window_options.h"

static const char *
parse_edge(const char *text, void *into)
{
	struct cut_edge *edge = into;

	edge->kind = *text == '+' ? CUT_FROM_START : CUT_ABSOLUTE;
	return cli_time(text + (*text == '+'), &edge->time);
}

const struct cli_option cli_window_options[] = {
    {'b', "begin", offsetof(struct cut_options, begin), parse_edge},
    {'e', "end", offsetof(struct cut_options, end), parse_edge},
    {'w', "during", offsetof(struct cut_options, slice)},
    {'W', "slice-where", offsetof(struct cut_options, slice)},
    {'n', "nth", offsetof(struct cut_options, window_number)},
    {0},
};

bool
cli_check_window(struct cli *cli, struct cut_options *cut)
{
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
	return !cli->misused;
}
