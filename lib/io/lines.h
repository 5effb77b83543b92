/* Text, a line at a time. */
#ifndef IO_LINES_H
#define IO_LINES_H

#include "io/input.h"

/* The index of the next newline; else of the end, or of some byte past LIMIT_LINE. */
MUST_USE size_t input_await_newline(struct input *in);

/*
 * The length of the whole lines at hand, up to `size` bytes or the end of the first. It waits only
 * if there is none. Where input_await_newline() would find no newline, it is all of the window.
 */
MUST_USE size_t input_await_lines(struct input *in, size_t size);

/* How many lines were consumed before a decoder began. */
static inline uint64_t
input_lines_read(const struct input *in)
{
	return in->position.unit ? in->position.at : 0;
}

struct line {
	struct str text; /* less its LF or CRLF and any byte order mark */
	uint64_t number;
	bool has_end; /* without one it is the last, and may be cut */
};

/*
 * Consumes the line after *line, and makes it the position. It lasts until more input is taken.
 * False when none is left, and at one that is over LIMIT_LINE, which fails the run.
 */
MUST_USE bool input_next_line(struct input *in, struct line *line);

/* Counts as damage a last line that has no end, and that is not plainly whole. */
COLD void input_skip_cut_line(struct input *in, const char *kind);

#endif
