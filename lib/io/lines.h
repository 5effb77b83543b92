/* Text, a line at a time. */
#ifndef IO_LINES_H
#define IO_LINES_H

#include "io/input.h"

/* The index of the next newline; else of the end, or of some byte past LIMIT_LINE. */
MUST_USE size_t input_await_newline(struct input *in);

/*
 * Consumes the next line, counts it in *number, and makes that the position. *line lacks its LF or
 * CRLF and any byte order mark, and lasts until more input is taken. The last line needs no end.
 * False when none is left, and at one that is over LIMIT_LINE, which fails the run.
 */
MUST_USE bool input_next_line(struct input *in, uint64_t *number, struct str *line);

#endif
