#include "io/lines.h"

#include "base/limits.h"
#include "base/utf8.h"

bool
input_next_line(struct input *in, uint64_t *number, struct str *line)
{
	const char *newline = NULL;
	size_t len = 0;

	if (in->diag->stopped || !input_need(in, 1))
		return false;
	do {
		newline = memchr(in->at + len, '\n', input_left(in) - len);
		len = newline ? (size_t)(newline - in->at) : input_left(in);
	} while (!newline && len <= LIMIT_LINE && input_more(in));
	input_at_line(in, ++*number);
	if (len > LIMIT_LINE) {
		diag_fail_limit(in->diag, "the line", LIMIT_LINE);
		return false;
	}
	*line = str_without((struct str){in->at, len}, STR("\r"));
	if (str_starts(*line, STR(UTF8_BOM)))
		*line = str_after(*line, strlen(UTF8_BOM));
	in->at += len + (newline != NULL);
	return true;
}
