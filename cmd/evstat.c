#include <limits.h>

#include "cli/call_options.h"
#include "cli/sheet_options.h"
#include "report/stat/advice.h"
#include "report/stat/compare.h"

#define SIDE_SEPARATOR "vs"
#define HISTOGRAMS_ON_SCREEN 3

struct request {
	struct stat_options stat;
	struct cli_sheet sheet;
	struct buf argument;
	bool busy, overview;

	size_t runs_before; /* 0 unless comparing */
	bool has_separator;
	bool by_share, has_threshold;
	struct threshold threshold;
	const char *least_growth, *report_path;
};

static const char *
take_argument(const char *text, void *into)
{
	struct request *request = into;

	request->stat.argument = text_of(&request->argument, str_from(text));
	return *text ? NULL : "an argument's key";
}

static const char *
take_columns(const char *text, void *into)
{
	for (;; text++) {
		struct str name = {text, strcspn(text, ",")};
		enum stat_column column = stat_column_named(name);

		if (column == STAT_DEFAULT)
			return "a list of " STAT_COLUMN_NAMES;
		stat_columns_add(into, column);
		if (!*(text += name.len))
			return NULL;
	}
}

static const char *
take_order(const char *text, void *into)
{
	struct stat_options *stat = into;

	if (strcmp(text, "key") == 0) {
		stat->sorts_by_key = true;
		return NULL;
	}
	stat->column = stat_column_named(str_from(text));
	return stat->column == STAT_DEFAULT ? "key, " STAT_COLUMN_NAMES : NULL;
}

static const char *
take_threshold(const char *text, void *into)
{
	struct request *request = into;
	int128 *percent = &request->threshold.percent;

	request->has_threshold = true;
	return parse_scaled(str_without(str_from(text), STR("%")), FIGURE_PLACES, percent) &&
		*percent >= 0 && *percent <= FIGURE_ONE * FIGURE_ONE
	    ? NULL
	    : "a percentage, such as 10 or 2.5%";
}

/* Returns what was expected instead, or NULL. */
static const char *
parse_growth(const char *text, enum unit unit, int128 *growth)
{
	struct str number = str_without(str_from(text), unit == UNIT_PERCENT ? STR("%") : STR(""));

	if (unit == UNIT_TIME)
		return cli_duration(text, growth);
	return parse_scaled(number, unit == UNIT_COUNT ? 0 : FIGURE_PLACES, growth) && *growth >= 0
	    ? NULL
	    : "a number that is not negative";
}

/* Two operands are compared. More are added up, unless the separator is between them. */
static void
find_sides(struct cli *cli, struct request *request)
{
	size_t count = cli_typed_count(cli);

	request->runs_before = count == 2;
	for (size_t at = 0; count > 2 && at < count; at++) {
		if (strcmp(cli->typed_operands[at], SIDE_SEPARATOR) != 0)
			continue;
		if (request->has_separator || !at || at == count - 1)
			cli_misuse(cli, "put \"" SIDE_SEPARATOR "\" once, between the two sides");
		request->has_separator = true;
		request->runs_before = at;
	}
}

/* Returns what is wrong with the options, or NULL. */
static const char *
find_conflict(const struct request *request)
{
	const struct stat_options *stat = &request->stat;
	bool compares = request->runs_before;
	bool picks_samples = stat_picks(stat, KIND_SAMPLES);
	bool has_figures = stat->argument.len || stat->column != STAT_DEFAULT ||
	    stat->columns.count || stat->histograms || compares;

	if (request->overview &&
	    (request->busy || has_figures || stat->keys.count || stat->sorts_by_key ||
		stat->subject))
		return "--overview takes one file, and none of --measure, --group-by, --columns, "
		       "--kind, --histogram, --sort and --busy";
	if (request->overview && stat->frames)
		return "--overview takes neither --focus nor --hide";
	if (request->busy && has_figures)
		return "--busy takes one file, and none of --measure, --columns, --histogram and "
		       "--sort COLUMN";
	if (stat->histograms + (stat->columns.count > 0) + compares > 1)
		return "only one of --columns, --histogram and a comparison can be had at a time";
	if (stat->argument.len && stat->column == STAT_SELF && !picks_samples)
		return "an argument has no self time, except in the samples that --kind picks";
	if (!compares && (request->has_threshold || request->by_share || request->report_path))
		return "--compare-shares, --report and --max-growth need two files to compare, or "
		       "\"" SIDE_SEPARATOR "\" between the two sides";
	if (request->report_path && strcmp(request->report_path, "-") == 0)
		return "--report needs a file";
	if (request->by_share && stat_column_is_of_values(stat->column))
		return "--compare-shares needs a column that is a sum, such as count, total or "
		       "self";
	return request->least_growth && !request->has_threshold
	    ? "--ignore-growth needs --max-growth"
	    : NULL;
}

static bool
check_request(struct cli *cli, struct request *request)
{
	find_sides(cli, request);
	if (request->stat.frames)
		selector_warn_of_slips(request->stat.frames, &cli->diag);

	const char *conflict = find_conflict(request);
	const char *kind = request->stat.subject;
	struct nearest nearest = nearest_kind(kind);

	if (conflict)
		cli_refuse(cli, conflict);
	else if (request->busy && kind && kinds_picked(kind) & (SAMPLED_KINDS | TIMELESS_KINDS))
		cli_misuse(cli,
		    "busy time needs a kind of slice, such as states or cpus, not "
		    "\"%s\"" NEAREST_FORMAT,
		    kind, NEAREST_ARG(nearest));
	return !cli->diag.stopped;
}

/* The file is named before the threshold is checked, so it is kept whatever comes of that. */
static void
write_report_file(struct cli *cli, const struct request *request, struct comparison *comparison)
{
	struct output_file file;

	if (cli_open_file(cli, &file, request->report_path)) {
		struct sheet_options form = sheet_options_for(file.fd, &request->sheet);

		comparison_write(comparison, &form, &file.out);
	}
	output_file_close(&file);
	output_file_name(&file, cli->keep_partial, &cli->inputs);
	output_file_free(&file);
}

static void
report_comparison(struct cli *cli, struct request *request, struct comparison *comparison)
{
	const char *expected = request->least_growth
	    ? parse_growth(request->least_growth, comparison_measure(comparison).unit,
		  &request->threshold.least_growth)
	    : NULL;

	if (expected) {
		cli_misuse(cli, "%s needs %s, not \"%s\"",
		    cli->has_long_names ? "--ignore-growth" : "-m", expected,
		    request->least_growth);
		return;
	}
	if (!request->stat.sheet.height)
		comparison_write(comparison, &request->stat.sheet, cli->out);
	diag_report(&cli->diag);
	advise_of_open_slices(&request->stat, &comparison->subject, true, &cli->diag);
	if (request->report_path)
		write_report_file(cli, request, comparison);
	if (request->has_threshold)
		comparison_check(comparison, request->threshold);

	/* On a screen, the table gets the room that the messages leave. */
	if (request->stat.sheet.height)
		comparison_write(comparison, &request->stat.sheet, cli->out);
}

static void
compare(struct cli *cli, struct request *request)
{
	struct comparison comparison =
	    comparison_new(&request->stat, request->by_share, request->runs_before, &cli->diag);

	if (request->report_path && file_set_has_path(&cli->inputs, request->report_path))
		cli_misuse(cli, "the report is an input file");
	for (size_t i = 0; i < cli_typed_count(cli) && !cli->diag.stopped; i++) {
		if (request->has_separator && i == request->runs_before)
			continue;
		cli_run_operand(cli, i, comparison_open_run(&comparison));
		comparison_take_run(&comparison, cli->typed_operands[i]);
	}
	if (!cli->diag.stopped)
		report_comparison(cli, request, &comparison);
	comparison_free(&comparison);
}

static void
work(struct cli *cli, struct request *request)
{
	struct stat_options *stat = &request->stat;

	stat->sheet = cli_sheet_options(cli, &request->sheet);
	if (stat->histograms && stat->sheet.most_rows && !request->sheet.has_rows)
		stat->sheet.most_rows = HISTOGRAMS_ON_SCREEN;
	if (!request->runs_before && cli_typed_count(cli) > 2)
		diag_say(&cli->diag,
		    "added up %d files; to compare them, put \"" SIDE_SEPARATOR
		    "\" between the two sides",
		    cli->operand_count);
	if (request->runs_before)
		compare(cli, request);
	else if (request->busy)
		cli_run(cli, stat_busy_open(stat, cli->out));
	else if (request->overview)
		cli_run(cli, stat_overview_open(stat, cli->out));
	else
		cli_run(cli, stat_groups_open(stat, cli->out));
}

static const struct cli_option options[] = {
    {'b', "group-by", REQUEST(stat.keys)},
    {'a', "measure", 0, take_argument},
    {'e', "kind", REQUEST(stat.subject)},
    {0, "focus", REQUEST(stat.frames), cli_take_focus},
    {0, "hide", REQUEST(stat.frames), cli_take_hidden},
    {'c', "columns", REQUEST(stat.columns), take_columns},
    {'s', "sort", REQUEST(stat), take_order},
    {'H', "histogram", REQUEST(stat.histograms)},
    {'t', "busy", REQUEST(busy)},
    {'i', "overview", REQUEST(overview)},
    {'p', "compare-shares", REQUEST(by_share)},
    {'x', "max-growth", 0, take_threshold},
    {'m', "ignore-growth", REQUEST(least_growth)},
    {'r', "report", REQUEST(report_path)},
    {.offset = REQUEST(sheet), .shared = cli_table_options},
    {0},
};

static void
run(struct cli *cli)
{
	struct request request = {.stat.keys.diag = &cli->diag, .argument = buf_new(&cli->diag)};

	if (cli_parse(cli, &request) && check_request(cli, &request) && cli_open_output(cli))
		work(cli, &request);
	keys_free(&request.stat.keys);
	buf_free(&request.argument);
}

const struct program evstat_program = {
    .name = "evstat",
    .about = "sum up a trace, or show what got slower between two",
    .example = "evstat -s self trace.fxt",
    .operands = "[file|folder ... | before after | before... vs after...]",
    .most_operands = INT_MAX,
    .run = run,
    .options = options,
};
