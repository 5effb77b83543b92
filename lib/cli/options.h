/* The options that a program takes from the table, and the parsing of its command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdbool.h>

#include "cli/option_table.h"

#define OPTIONS_MOST 48

struct cli;
struct program;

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

#endif
