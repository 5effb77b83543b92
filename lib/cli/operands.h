/* The files that a program is given. */
#ifndef CLI_OPERANDS_H
#define CLI_OPERANDS_H

#include "cli/cli.h"

/* Checks their number, and replaces folders with their traces. False if there is no work to do. */
MUST_USE bool operands_take(struct cli *cli);
void operands_free(struct cli *cli);

#endif
