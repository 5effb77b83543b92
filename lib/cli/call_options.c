#include "cli/call_options.h"

static const char *
take_pattern(const char *text, void *into)
{
	struct call_patterns *patterns = into;

	if (patterns->count == CALL_MOST_PATTERNS)
		return "at most 64 patterns";
	return cli_string(text, &patterns->items[patterns->count++]);
}

bool
cli_start_calls(struct cli *cli, const struct cli_option *own, struct call_options *chosen)
{
	const struct cli_option shared[] = {
	    {'f', "PATTERN", "focus: keep only these frames and what they call; may be repeated",
		take_pattern, &chosen->focus},
	    {'x', "PATTERN", "hide these frames; may be repeated", take_pattern, &chosen->hidden},
	    {'r', NULL, "reverse the stacks, to show each function's callers", cli_flag,
		&chosen->inverted},
	    {'m', NULL, "merge recursion", cli_flag, &chosen->merges_recursion},
	    {'l', NULL, "label frames with their file and line", cli_flag, &chosen->lines},
	    {'p', NULL, "start each stack with its process", cli_flag, &chosen->processes},
	    {'t', NULL, "start each stack with its track, after any process", cli_flag,
		&chosen->tracks},
	    {'d', "DEPTH", "count deeper frames as their ancestor at this depth (4096)", cli_count,
		&chosen->depth},
	    {'e', "KIND", "slices, samples, a type of sample, states, cpus, gpu_annotations ...",
		cli_string, &chosen->kind},
	    {'w', "ARGUMENT", "weigh samples by this numeric argument", cli_string,
		&chosen->argument},
	    {'c', NULL, "count samples, whatever they weigh", cli_flag, &chosen->counts},
	    {'a', NULL, "take async slices too", cli_flag, &chosen->async},
	    {'s', NULL, "take scheduling too", cli_flag, &chosen->scheduling},
	    CLI_BUDGET_OPTION(&chosen->budget),
	    {0},
	};
	struct cli_option all[OPTIONS_MOST + 1] = {0};

	options_append(all, own);
	options_append(all, shared);
	if (!cli_parse(cli, all))
		return false;
	if (chosen->counts && chosen->argument)
		cli_misuse(cli, "give -c or -w, not both");
	return !cli->misused && cli_open_output(cli);
}

void
cli_write_calls(struct cli *cli, ev_encoder *encode)
{
	struct call_options chosen = {0};

	if (cli_start_calls(cli, NULL, &chosen))
		cli_run(cli, encode(cli->out, &chosen));
}
