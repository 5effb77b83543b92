/* The options of every program that writes stacks. */
#ifndef CLI_CALL_OPTIONS_H
#define CLI_CALL_OPTIONS_H

#include "cli/cli.h"
#include "stacks/call_profile.h"

/* As cli_start(), with those options after the program's own. */
MUST_USE bool cli_start_calls(
    struct cli *cli, const struct cli_option *own, struct call_options *chosen);

/* All the work of such a program, if it has no options of its own. */
void cli_write_calls(struct cli *cli, ev_encoder *encode);

#endif
