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
