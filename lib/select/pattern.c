#include "select/pattern.h"

#include <fnmatch.h>

bool
text_matches(struct text text, const char *pattern, struct buf *scratch)
{
	struct str bytes = text_bytes(text, scratch);
	struct str literal_start = {pattern, strcspn(pattern, "*?[\\")};

	if (!str_starts(bytes, literal_start))
		return false;
	if (str_equal(bytes, str_from(pattern)))
		return true;
	if (!pattern[literal_start.len])
		return false;
	if (bytes.ptr == text.ptr)
		text_keep(scratch, text);
	return buf_c_string(scratch) && fnmatch(pattern, scratch->data, 0) == 0;
}

static int
small_letter(int c)
{
	return is_letter(c) ? c | 0x20 : c;
}

bool
text_holds(struct text text, struct text part)
{
	for (size_t start = 0; start + part.len <= text.len; start++) {
		size_t len = 0;

		while (len < part.len &&
		    small_letter(text.ptr[start + len]) == small_letter(part.ptr[len]))
			len++;
		if (len == part.len)
			return true;
	}
	return false;
}
