/*
 * The one rule for lines that come before a trace in any text format: a greeting of ssh's, say, or
 * a warning from standard error. The format is probed for at each line in turn.
 */
#ifndef FORMAT_STRAY_LINES_H
#define FORMAT_STRAY_LINES_H

#include "format/format.h"

#define MOST_STRAY_LINES 100

/* A walk over the first lines of an input that are not blank. It consumes nothing. */
struct stray_walk {
	struct input *in;
	size_t start; /* of the line in hand */
	unsigned passed; /* lines before it, of any kind */
	unsigned strays; /* those that are neither blank nor comments */
};

struct stray_walk stray_walk_new(struct input *in);

/* False when too many lines have been passed, or where the text ends. */
MUST_USE bool stray_walk_next(struct stray_walk *walk);

/* What a probe finds at the line in hand. After a stray line, what is not strong is weak. */
enum evidence stray_walk_probe(const struct stray_walk *walk, format_probe *probe);

/* Whether there is any evidence of a format, at the start or after stray lines. */
bool format_is_possible(const struct format *format, struct input *in);

/*
 * Consumes the lines before a format's text and counts them as damage, as its reader would a bad
 * line. They stay in the window. For a format of lines, input_lines_read() then tells how many.
 */
void format_skip_stray_lines(const struct format *format, struct input *in);

#endif
