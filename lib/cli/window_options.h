/* The options that choose a stretch of time, as evcut(1) describes them. */
#ifndef CLI_WINDOW_OPTIONS_H
#define CLI_WINDOW_OPTIONS_H

#include "cli/cli.h"
#include "filter/cut/cut.h"

/* For a struct cut_options. */
extern const struct cli_option cli_window_options[];

/* After parsing. False if it has reported wrong usage. */
MUST_USE bool cli_check_window(struct cli *cli, struct cut_options *cut);

#endif
