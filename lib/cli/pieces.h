/* The numbered files of a split. Piece 1 of "a.ev.gz" is "a.001.ev.gz". All appear, or none. */
#ifndef CLI_PIECES_H
#define CLI_PIECES_H

#include "cli/cli.h"
#include "filter/cut/cut.h"

/* Splits the program's input by the length or the count of `how`, into files named after -o. */
void pieces_write(struct cli *cli, const struct cut_options *options, struct cut_pieces how);

#endif
