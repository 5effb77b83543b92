#include "cli/call_options.h"

/* Too large for a small stack, on which the options are copied. */
static struct selector selector;

const char *
cli_take_focus(const char *text, void *into)
{
	*(const struct selector **)into = &selector;
	return selector_keep(text, &selector);
}

const char *
cli_take_hidden(const char *text, void *into)
{
	*(const struct selector **)into = &selector;
	return selector_drop(text, &selector);
}

#define CALLS(member) offsetof(struct call_options, member)

const struct cli_option cli_call_options[] = {
    {'f', "focus", CALLS(selector), cli_take_focus},
    {'x', "hide", CALLS(selector), cli_take_hidden},
    {'r', "reverse", CALLS(inverted)},
    {'m', "merge-recursion", CALLS(merges_recursion)},
    {'l', "lines", CALLS(lines)},
    {'p', "by-process", CALLS(processes)},
    {'t', "by-track", CALLS(tracks)},
    {'d', "max-depth", CALLS(depth)},
    {'e', "kind", CALLS(kind)},
    {'w', "measure", CALLS(argument)},
    {'c', "count-samples", CALLS(counts)},
    {'a', "with-async", CALLS(async)},
    {'s', "with-scheduling", CALLS(scheduling)},
    {0},
};

bool
cli_start_calls(struct cli *cli, struct call_options *request)
{
	if (!cli_parse(cli, request))
		return false;
	selector_warn_of_slips(&selector, &cli->diag);
	if (request->counts && request->argument)
		cli_refuse(cli, "give --count-samples or --measure, not both");
	return !cli->misused && cli_open_output(cli);
}

void
cli_write_calls(struct cli *cli, ev_encoder *encode)
{
	struct call_options chosen = {0};

	if (cli_start_calls(cli, &chosen))
		cli_run(cli, encode(cli->out, &chosen));
}
