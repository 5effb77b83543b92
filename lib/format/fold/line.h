/* One line of folded stacks. */
#ifndef FORMAT_FOLD_LINE_H
#define FORMAT_FOLD_LINE_H

#include "base/number.h"
#include "io/probe.h"

static inline bool
fold_is_comment(struct str line)
{
	return str_starts(line, STR("# "));
}

/* Takes the last word off a line, if it is a number with a blank before it. Else it is empty. */
static inline struct str
fold_take_count(struct str *line)
{
	struct str rest = str_trim_end(*line);
	size_t start = rest.len;

	while (start && (is_digit(rest.ptr[start - 1]) || is_one_of(rest.ptr[start - 1], ".eE+-")))
		start--;

	struct str count = str_after(rest, start);
	struct str stack = str_trim_end((struct str){rest.ptr, start});
	int128 value;
	if (stack.len == start || !parse_scaled(count, 0, &value))
		return (struct str){0};
	*line = stack;
	return count;
}

#endif
