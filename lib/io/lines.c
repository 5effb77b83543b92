#include "io/lines.h"

#include "base/limits.h"
#include "base/utf8.h"

size_t
input_await_newline(struct input *in)
{
	size_t searched = 0;

	do {
		const char *newline = memchr(in->at + searched, '\n', input_left(in) - searched);

		if (newline)
			return (size_t)(newline - in->at);
		searched = input_left(in);
	} while (searched <= LIMIT_LINE && input_more(in));
	return searched;
}

size_t
input_await_lines(struct input *in, size_t size)
{
	input_gather(in, size);

	size_t first = input_await_newline(in);
	size_t len = MIN(input_left(in), MAX(first + 1, size));
	while (first < len && first <= LIMIT_LINE && in->at[len - 1] != '\n')
		len--;
	return len;
}

bool
input_next_line(struct input *in, struct line *line)
{
	if (in->diag->stopped || !input_need(in, 1))
		return false;

	size_t len = input_await_newline(in);
	input_at_line(in, ++line->number);
	if (len > LIMIT_LINE) {
		diag_fail_limit(in->diag, "the line", LIMIT_LINE);
		return false;
	}
	line->text = str_without((struct str){in->at, len}, STR("\r"));
	line->has_end = len < input_left(in) || line->text.len < len;
	if (str_starts(line->text, STR(UTF8_BOM)))
		line->text = str_after(line->text, strlen(UTF8_BOM));
	in->at += len + (len < input_left(in));
	return true;
}

void
input_skip_cut_line(struct input *in, const char *kind)
{
	diag_damage(
	    in->diag, kind, "the text is cut, or its last newline is missing; skipped this line");
}
