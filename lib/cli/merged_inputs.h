/* Reading all of a program's files as one trace. */
#ifndef CLI_MERGED_INPUTS_H
#define CLI_MERGED_INPUTS_H

#include "cli/cli.h"
#include "filter/merge/labels.h"
#include "filter/merge/merge.h"

/* Gives the merger each operand, under the label with its index, and ends the merger. */
void cli_merge(struct cli *cli, const struct labels *labels, struct merger *merger);

#endif
