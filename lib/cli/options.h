/*
 * The one table of options, and those that a program takes from it. A long name means the same in
 * every program, and is kept for ever. Parsing, --help and completion all follow from its row.
 */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "cli/option_values.h"

#define OPTIONS_MOST 48

struct cli;
struct program;

struct option_meaning {
	const char *name;
	const char *value; /* NULL for a flag */
	const char *help;
	cli_parser *parse; /* NULL for a flag, or if each program brings its own */

	/* The words that the value may be, from 0, and then NULL. The help ends with them. */
	const char *(*choice)(size_t index);
};

/* NULL for none. */
const struct option_meaning *option_named(const char *name);

/* A row of a program's list, which ends with a zeroed one. */
struct cli_option {
	char letter; /* 0 for none */
	const char *name; /* in the table; a reader's option needs nothing more */
	size_t offset; /* in the request, of what the parser is given; a flag sets a bool there */
	cli_parser *parse; /* in place of the table's */
	const struct cli_option *shared; /* in place of a name: rows that count from that offset */
};

/* The offset of a member of the program's own struct request. */
#define REQUEST(member) offsetof(struct request, member)

/* All that a program takes, in the order of its help. */
struct option_list {
	struct listed_option {
		struct cli_option row;
		const struct option_meaning *meaning;
		enum { OPTION_OWN, OPTION_READING, OPTION_COMMON } scope;
	} at[OPTIONS_MOST];
	size_t count;
};

void options_list(const struct program *program, struct option_list *list);

/* Stores the values, and gathers the operands. False if it has reported wrong usage. */
bool options_parse(struct cli *cli, void *request);

/*
 * Reports wrong usage with a fixed text that gives options their long names. A user who typed only
 * letters is shown the letters.
 */
void cli_refuse(struct cli *cli, const char *text);

void help_print(const struct program *program);

/* A line for each option, with tabs between its letter, name, value and choices. */
void help_print_options(const struct program *program);

#endif
