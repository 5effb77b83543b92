/* The options of every program that prints a table: -f, -n and -W. */
#ifndef CLI_SHEET_OPTIONS_H
#define CLI_SHEET_OPTIONS_H

#include "cli/cli.h"
#include "report/table/sheet.h"

/* What the user asked for. The zero value is nothing. */
struct cli_sheet {
	struct sheet_options given;
	bool has_form, has_rows, has_width;
};

cli_parser cli_sheet_form, cli_sheet_rows, cli_sheet_width;

/* Three rows of a table of options. `sheet` points to a struct cli_sheet. */
/* clang-format off */
#define CLI_SHEET_OPTIONS(sheet) \
	{'f', "FORMAT", "table, tsv or csv (a table on a terminal)", cli_sheet_form, sheet}, \
	{'n', "ROWS", "show this many rows; 0 for all (40 in a table)", cli_sheet_rows, sheet}, \
	{'W', "WIDTH", "shorten names to fit a table in this; 0 never (the terminal's)", \
	    cli_sheet_width, sheet}
/* clang-format on */

/* Fills in the defaults that suit a descriptor. */
struct sheet_options sheet_options_for(int fd, const struct cli_sheet *sheet);

/* The same for the program's output, which must be open. */
static inline struct sheet_options
cli_sheet_options(const struct cli *cli, const struct cli_sheet *sheet)
{
	return sheet_options_for(cli->file.fd, sheet);
}

#endif
