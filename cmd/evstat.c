#include "cli/sheet_options.h"
#include "order/sorter.h"
#include "report/stat/gather.h"
#include "report/stat/report.h"

struct request {
	struct stat_options stat;
	struct cli_sheet sheet;
	struct buf key_names[STAT_MOST_KEYS], argument;
	bool busy, overview, column_given;
	const char *least_growth;
};

static const char *
take_key(const char *text, void *into)
{
	struct request *request = into;
	struct str name = str_from(text);
	enum stat_key_kind kind = KEY_FIELD;
	size_t index = request->stat.key_count;

	if (str_equal(name, STR("name")))
		kind = KEY_NAME;
	else if (str_equal(name, STR("process")))
		kind = KEY_PROCESS;
	else if (str_equal(name, STR("track")))
		kind = KEY_TRACK;
	else if (str_equal(name, STR("category")))
		kind = KEY_CATEGORY;
	else if (str_ends(name, STR("=")))
		name.len--;
	if (!name.len || index == STAT_MOST_KEYS)
		return name.len ? "to be given at most 8 times" : "a key";
	request->stat.keys[request->stat.key_count++] =
	    (struct stat_key){kind, text_of(&request->key_names[index], name)};
	return NULL;
}

static const char *
take_argument(const char *text, void *into)
{
	struct request *request = into;

	request->stat.argument = text_of(&request->argument, str_from(text));
	return *text ? NULL : "an argument's key";
}

static const char *
take_column(const char *text, void *into)
{
	struct request *request = into;

	request->column_given = true;
	for (enum stat_column column = 0; column < STAT_COLUMNS; column++) {
		request->stat.column = column;
		if (strcmp(text, stat_column_name(column)) == 0)
			return NULL;
	}
	return "count, total, self, mean, median, p99 or max";
}

static const char *
take_threshold(const char *text, void *into)
{
	struct stat_options *stat = into;
	struct str number = str_without(str_from(text), STR("%"));

	stat->has_threshold = true;
	return parse_scaled(number, FIGURE_PLACES, &stat->percent) && stat->percent >= 0 &&
		stat->percent <= FIGURE_ONE * FIGURE_ONE
	    ? NULL
	    : "a percentage, such as 10 or 2.5%";
}

/* Its unit is the column's, which a later option may choose. */
static void
take_least_growth(struct cli *cli, const char *text, struct stat_options *stat)
{
	const char *expected = NULL;

	if (stat->column != STAT_COUNT && !stat->argument.len)
		expected = cli_duration(text, &stat->least_growth);
	else if (!parse_scaled(str_from(text), stat->column == STAT_COUNT ? 0 : FIGURE_PLACES,
		     &stat->least_growth) ||
	    stat->least_growth < 0)
		expected = "a number that is not negative";
	if (expected)
		cli_misuse(cli, "-m needs %s, not \"%s\"", expected, text);
}

static bool
check_request(struct cli *cli, struct request *request)
{
	struct stat_options *stat = &request->stat;
	bool groups = stat->key_count || stat->argument.len || request->column_given ||
	    cli->operand_count == 2;

	if (request->busy + request->overview + groups > 1)
		cli_misuse(cli, "-i and -t each take one file, and none of -a, -b and -s");
	if (stat->column == STAT_SELF && stat->argument.len)
		cli_misuse(cli, "an argument has no self time");
	if (stat->has_threshold && cli->operand_count != 2)
		cli_misuse(cli, "-x needs two files to compare");
	if (request->least_growth && !stat->has_threshold)
		cli_misuse(cli, "-m needs -x");
	if (request->least_growth)
		take_least_growth(cli, request->least_growth, stat);
	return !cli->diag.stopped;
}

static void
gather_file(
    struct cli *cli, const char *path, const struct stat_options *stat, struct table *groups)
{
	cli_decode(cli, path, NULL, NULL,
	    gather_open(stat, stat->column == STAT_SELF, groups, &cli->diag));
}

static void
compare(struct cli *cli, const struct stat_options *stat)
{
	struct table before = groups_new(&cli->diag);
	struct table after = groups_new(&cli->diag);

	gather_file(cli, cli->operands[0], stat, &before);
	if (!cli->diag.stopped)
		gather_file(cli, cli->operands[1], stat, &after);
	if (!cli->diag.stopped)
		report_comparison(&before, &after, stat, cli->out);
	groups_free(&before);
	groups_free(&after);
}

static void
work(struct cli *cli, struct request *request)
{
	struct stat_options *stat = &request->stat;

	stat->sheet = cli_sheet_options(cli, &request->sheet);
	if (cli->operand_count == 2)
		compare(cli, stat);
	else if (request->busy)
		cli_run(cli, stat_busy_open(stat, cli->out));
	else if (request->overview)
		cli_run(cli, stat_overview_open(stat, cli->out));
	else
		cli_run(cli, stat_groups_open(stat, cli->out));
}

static void
run(struct cli *cli)
{
	struct request request = {.stat = {.budget = SORT_DEFAULT_BUDGET, .column = STAT_TOTAL},
	    .argument = buf_new(&cli->diag)};
	const struct cli_option options[] = {
	    {'b', "KEY", "group by name, process, track, category or an argument; may be repeated",
		take_key, &request},
	    {'a', "ARGUMENT", "measure this numeric argument, not durations", take_argument,
		&request},
	    {'s', "COLUMN", "sort and compare by count, total, self, mean, median, p99 or max",
		take_column, &request},
	    CLI_SHEET_OPTIONS(&request.sheet),
	    {'t', NULL, "give each track's busy share", cli_flag, &request.busy},
	    {'i', NULL, "give the stream's facts, span and losses", cli_flag, &request.overview},
	    {'x', "PERCENT", "of two files: exit 1 if a row grew by more than this", take_threshold,
		&request.stat},
	    {'m', "AMOUNT", "with -x: let growth up to this much pass, such as 1ms", cli_string,
		&request.least_growth},
	    CLI_BUDGET_OPTION(&request.stat.budget),
	    {0},
	};

	for (size_t i = 0; i < STAT_MOST_KEYS; i++)
		request.key_names[i] = buf_new(&cli->diag);
	if (cli_parse(cli, options) && check_request(cli, &request) && cli_open_output(cli))
		work(cli, &request);
	for (size_t i = 0; i < STAT_MOST_KEYS; i++)
		buf_free(&request.key_names[i]);
	buf_free(&request.argument);
}

const struct program evstat_program = {
    .name = "evstat",
    .about = "sum up a trace, or show what got slower between two",
    .example = "fxt2ev trace.fxt | evstat -s self",
    .operands = "[file | before after]",
    .most_operands = 2,
    .reads_ev = true,
    .run = run,
};
