/* What a program says about itself, on standard output. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/cli.h"

void help_print(const struct program *program);

/* A line for each option, with tabs between its letter, name, value and choices. */
void help_print_options(const struct program *program);

#endif
