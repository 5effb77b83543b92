#include "cli/pieces.h"
#include "ev/writer.h"
#include "filter/cut/cut.h"
#include "store/sorter.h"

static const char *
parse_edge(const char *text, void *into)
{
	struct cut_edge *edge = into;

	edge->kind = *text == '+' ? CUT_FROM_START : CUT_ABSOLUTE;
	return cli_time(text + (*text == '+'), &edge->time);
}

static const char *
parse_length(const char *text, void *into)
{
	return cli_duration(text, into) || !*(ev_time *)into ? "a time above 0, such as 1.5s"
							     : NULL;
}

static const char *
parse_keep(const char *text, void *into)
{
	return selectors_add(into, text, true);
}

static const char *
parse_drop(const char *text, void *into)
{
	return selectors_add(into, text, false);
}

static const char *
parse_condition(const char *text, void *into)
{
	return conditions_add(into, text);
}

static const char *
parse_types(const char *text, void *into)
{
	return selectors_parse_types(text, into);
}

static void
work(struct cli *cli, struct cut_options *cut, struct cut_pieces *pieces)
{
	bool splits = pieces->length || pieces->count;
	bool numbered = cut->window_number;

	cut->window_number += !numbered;
	if (cut->window_name && (cut->begin.kind || cut->end.kind))
		cli_misuse(cli, "-w does not go with -b or -e");
	else if (cut->begin.kind && cut->begin.kind == cut->end.kind &&
	    cut->begin.time >= cut->end.time)
		cli_misuse(cli, "-e must be later than -b");
	else if ((numbered || cut->window_conditions.count) && !cut->window_name)
		cli_misuse(cli, "-n and -W need -w");
	else if (pieces->length && pieces->count)
		cli_misuse(cli, "-p does not go with -P");
	else if (splits && (!cli->output_path || strcmp(cli->output_path, "-") == 0))
		cli_misuse(cli, "pieces need a name from -o");
	else if (splits)
		pieces_write(cli, cut, *pieces);
	else if (cli_open_output(cli))
		cli_decode(cli, cli->operands[0], cut_decode, cut, ev_writer_open(cli->out, NULL));
}

static void
run(struct cli *cli)
{
	struct cut_options cut = {.budget = SORT_DEFAULT_BUDGET};
	struct cut_pieces pieces = {0};
	const struct cli_option options[] = {
	    {'b', "TIME", "begin at TIME; +TIME counts from the trace's start", parse_edge,
		&cut.begin},
	    {'e', "TIME", "end at TIME or +TIME", parse_edge, &cut.end},
	    {'w', "NAME", "keep the span of a slice of this name", cli_string, &cut.window_name},
	    {'W', "TEST", "a slice whose argument passes this test, as for -a", parse_condition,
		&cut.window_conditions},
	    {'n', "N", "the Nth such slice (1)", cli_count, &cut.window_number},
	    {'i', "PATTERN", "keep only this name, or cat=, process= or track=PATTERN", parse_keep,
		&cut.selectors},
	    {'x', "PATTERN", "drop it", parse_drop, &cut.selectors},
	    {'a', "TEST", "keep by argument: KEY=PATTERN, KEY>N, KEY<=N or KEY; !TEST drops",
		parse_condition, &cut.selectors.conditions},
	    {'t', "TYPES",
		"keep slices, sched, gpu_annotations, samples, instants, counters or flows",
		parse_types, &cut.selectors.kept_types},
	    {'T', "TYPES", "drop them", parse_types, &cut.selectors.dropped_types},
	    {'d', "DURATION", "drop slices that are shorter", cli_duration, &cut.shortest},
	    {'B', "SIZE", "drop the shortest slices, or thin more, until the ev text fits",
		cli_size, &cut.most_bytes},
	    {'N', "COUNT", "the same, for a number of events", cli_count, &cut.most_events},
	    {'A', NULL, "drop arguments", cli_flag, &cut.no_args},
	    {'z', NULL, "shift time so that the result starts at zero", cli_flag, &cut.to_zero},
	    {'p', "DURATION", "split into files of this length, numbered after -o", parse_length,
		&pieces.length},
	    {'P', "COUNT", "split into this many", cli_count, &pieces.count},
	    CLI_BUDGET_OPTION(&cut.budget),
	    {0},
	};

	if (cli_parse(cli, options))
		work(cli, &cut, &pieces);
}

const struct program evcut_program = {
    .name = "evcut",
    .about = "make a trace smaller, and keep it whole",
    .example = "evcut -w train -n 50 -z host.xplane.pb | ev2json -o step50.json",
    .reads_ev = true,
    .run = run,
};
