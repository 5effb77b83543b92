#include "cli/cli.h"
#include "format/csv/csv.h"

struct request {
	struct csv_options csv;
	struct buf keys[CSV_MOST_ARGUMENTS];
	struct diag *diag;
};

static const char *
take_argument(const char *text, void *into)
{
	struct request *request = into;
	size_t index = request->csv.argument_count;

	if (index == CSV_MOST_ARGUMENTS)
		return "to be given at most 64 times";
	request->keys[index] = buf_new(request->diag);
	request->csv.arguments[index] = text_of(&request->keys[index], str_from(text));
	if (!request->keys[index].len)
		return "an argument's key";
	request->csv.argument_count++;
	return NULL;
}

static void
run(struct cli *cli)
{
	struct request request = {.diag = &cli->diag};
	bool raw = false;
	const struct cli_option options[] = {
	    {'a', "KEY", "add a column for this argument; may be repeated", take_argument,
		&request},
	    {'r', NULL, "for SQL: put no apostrophe before text that looks like a formula",
		cli_flag, &raw},
	    CLI_BUDGET_OPTION(&request.csv.budget),
	    {0},
	};

	if (cli_start(cli, options)) {
		request.csv.reader = raw ? CSV_FOR_PROGRAMS : CSV_FOR_SPREADSHEETS;
		cli_run(cli, csv_encoder_open(cli->out, &request.csv));
	}
	for (size_t i = 0; i < CSV_MOST_ARGUMENTS; i++)
		buf_free(&request.keys[i]);
}

const struct program ev2csv_program = {
    .name = "ev2csv",
    .about = "turn a trace into a table for SQL, pandas or a spreadsheet",
    .example = "ev2csv -a bytes run.json.gz -o run.csv",
    .reads_ev = true,
    .run = run,
};
