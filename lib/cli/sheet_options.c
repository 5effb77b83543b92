#include "cli/sheet_options.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/host.h"

#define SCREENFUL 40
#define MOST_WIDTH 100000

const struct cli_option cli_table_options[] = {{'f', "format"}, {'n', "rows"}, {'W', "width"}, {0}};

const char *
cli_sheet_form_name(size_t index)
{
	static const char *const names[] = {
	    [SHEET_TSV] = "tsv", [SHEET_CSV] = "csv", [SHEET_ALIGNED] = "table"};

	return index < COUNT_OF(names) ? names[index] : NULL;
}

const char *
cli_sheet_form(const char *text, void *into)
{
	struct cli_sheet *sheet = into;

	sheet->has_form = true;
	for (enum sheet_form form = 0; cli_sheet_form_name(form); form++) {
		sheet->given.form = form;
		if (strcmp(text, cli_sheet_form_name(form)) == 0)
			return NULL;
	}
	return "table, tsv or csv";
}

const char *
cli_sheet_rows(const char *text, void *into)
{
	struct cli_sheet *sheet = into;

	sheet->has_rows = true;
	return cli_uint(text, &sheet->given.most_rows);
}

const char *
cli_sheet_width(const char *text, void *into)
{
	struct cli_sheet *sheet = into;
	uint64_t width = 0;
	const char *expected = cli_uint(text, &width);

	sheet->has_width = sheet->given.keeps_columns = true;
	sheet->given.width = (size_t)MIN(width, (uint64_t)MOST_WIDTH);
	return expected;
}

struct sheet_options
sheet_options_for(int fd, const struct cli_sheet *sheet)
{
	struct sheet_options options = sheet->given;
	struct winsize terminal = {0};

	if (!sheet->has_form && isatty(fd))
		options.form = SHEET_ALIGNED;
	if (!sheet->has_rows && options.form == SHEET_ALIGNED)
		options.most_rows = SCREENFUL;
	if (ioctl(fd, TIOCGWINSZ, &terminal) != 0)
		return options;
	if (!sheet->has_width)
		options.width = terminal.ws_col;
	if (!sheet->has_rows && options.form == SHEET_ALIGNED)
		options.height = terminal.ws_row;
	return options;
}

struct sheet_options
cli_sheet_options(const struct cli *cli, const struct cli_sheet *sheet)
{
	struct sheet_options options = sheet_options_for(cli->file.fd, sheet);

	if (options.height)
		messages_hold(sheet_options_for(cli->file.fd, &(struct cli_sheet){0}).width);
	return options;
}
