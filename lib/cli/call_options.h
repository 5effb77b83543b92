/* The options of every program that writes stacks. */
#ifndef CLI_CALL_OPTIONS_H
#define CLI_CALL_OPTIONS_H

#include "cli/cli.h"
#include "stacks/call_profile.h"

/* Rows for a struct call_options. */
extern const struct cli_option cli_call_options[];

/* As cli_start(), for a request that starts with that struct. */
MUST_USE bool cli_start_calls(struct cli *cli, struct call_options *request);

/* All the work of such a program, if it has no options of its own. */
void cli_write_calls(struct cli *cli, ev_encoder *encode);

/* For a pointer to a selector, which is NULL until one of these is given. */
cli_parser cli_take_focus, cli_take_hidden;

#endif
