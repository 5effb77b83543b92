#include "io/probe.h"

#include "base/utf8.h"

bool
probe_has(struct input *in, size_t index, struct str bytes)
{
	for (size_t i = 0; i < bytes.len; i++) {
		if (probe_byte(in, index + i) != (unsigned char)bytes.ptr[i])
			return false;
	}
	return true;
}

size_t
probe_skip_blanks(struct input *in, size_t index)
{
	while (is_one_of(probe_byte(in, index), " \t\r\n"))
		index++;
	return index;
}

size_t
probe_text_start(struct input *in)
{
	return probe_skip_blanks(in, probe_has(in, 0, STR(UTF8_BOM)) ? strlen(UTF8_BOM) : 0);
}

bool
probe_line(struct input *in, size_t *index, struct str *line)
{
	size_t end = *index;
	int byte;

	for (; (byte = probe_byte(in, end)) >= 0 && byte != '\n'; end++) {
		if (is_binary(byte))
			return false;
	}
	if (byte < 0 && end == *index)
		return false;
	*line =
	    str_without((struct str){in->at + in->probe_start + *index, end - *index}, STR("\r"));
	*index = end + 1;
	return true;
}

bool
probe_data_line(struct input *in, size_t *index, struct str *line)
{
	while (probe_line(in, index, line)) {
		if (strspn(line->ptr, " \t") < line->len && *line->ptr != '#')
			return true;
	}
	return false;
}
