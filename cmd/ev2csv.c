#include "cli/cli.h"
#include "format/csv/csv.h"

struct request {
	struct csv_options csv;
	struct buf keys[CSV_MOST_ARGUMENTS];
	bool raw;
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

static const struct cli_option options[] = {
    {'a', "add-column", 0, take_argument},
    {'r', "raw-text", REQUEST(raw)},
    {0},
};

static void
run(struct cli *cli)
{
	struct request request = {.diag = &cli->diag};

	if (cli_start(cli, &request)) {
		request.csv.reader = request.raw ? CSV_FOR_PROGRAMS : CSV_FOR_SPREADSHEETS;
		cli_run(cli, csv_encoder_open(cli->out, &request.csv));
	}
	for (size_t i = 0; i < CSV_MOST_ARGUMENTS; i++)
		buf_free(&request.keys[i]);
}

const struct program ev2csv_program = {
    .name = "ev2csv",
    .about = "turn a trace into a table for SQL, pandas or a spreadsheet",
    .example = "ev2csv -a bytes run.json.gz -o run.csv",
    .run = run,
    .options = options,
};
