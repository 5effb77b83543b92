/* Options as a table, from which both the parsing and the help come. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/diag.h"

#define OPTIONS_MOST 40

/* Stores an option's value at `into`. Returns NULL, or what was expected instead. */
typedef const char *cli_parser(const char *text, void *into);

struct cli_option {
	char letter;
	const char *value_name; /* NULL if it takes no value */
	const char *help;
	cli_parser *parse;
	void *into;
};

cli_parser cli_flag; /* bool */
cli_parser cli_string; /* const char * */
cli_parser cli_uint; /* uint64_t */
cli_parser cli_count; /* the same, and not 0 */
cli_parser cli_size; /* size_t, from "64M" */
cli_parser cli_budget; /* the same, and enough to sort in */
cli_parser cli_time; /* ev_time, from "-1.5s" */
cli_parser cli_duration; /* the same, and not negative */

/* The option of every program that sorts. */
#define CLI_BUDGET_OPTION(budget) \
	{ \
		'S', "SIZE", "sort in this much memory, then spill to $TMPDIR (64M)", cli_budget, \
		    budget \
	}

struct options_result {
	bool help, version;
	int first_operand;
	char error[DIAG_MESSAGE_SIZE]; /* empty for none */
};

/* Tables end with a zeroed option, as does all the rest of `all`. `more` may be NULL. */
void options_append(struct cli_option *all, const struct cli_option *more);

/* Also takes -h, --help and --version, and moves the operands to the end of argv. */
void options_parse(
    const struct cli_option *options, int argc, char **argv, struct options_result *result);

void options_print(const struct cli_option *options);

#endif
