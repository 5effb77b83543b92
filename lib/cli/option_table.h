/*
 * The one table of options. A long name means the same in every program, and is kept for ever.
 * Parsing, --help and completion all follow from its row.
 */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include <stddef.h>

#include "cli/option_values.h"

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

#endif
