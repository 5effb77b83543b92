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

/* From 0, and then NULL. */
const char *cli_sheet_form_name(size_t index);

/* Rows for a struct cli_sheet. */
extern const struct cli_option cli_table_options[];

/* Fills in the defaults that suit a descriptor. */
struct sheet_options sheet_options_for(int fd, const struct cli_sheet *sheet);

/* The same for the program's output. If the table is to fit a screen, messages will follow it. */
struct sheet_options cli_sheet_options(const struct cli *cli, const struct cli_sheet *sheet);

#endif
