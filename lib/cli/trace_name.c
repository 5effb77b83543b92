#include "cli/trace_name.h"

#include <stdlib.h>

#include "format/format.h"

void
trace_add_stem(struct buf *to, const char *path)
{
	struct str bare = str_from(path);

	while (bare.len > 1 && str_ends(bare, STR("/")))
		bare.len--;

	struct str name = str_file_name(bare);
	char *whole =
	    str_equal(name, STR(".")) || str_equal(name, STR("..")) ? realpath(path, NULL) : NULL;
	buf_add(to, whole ? str_from(whole) : format_stem(name).len ? format_stem(bare) : bare);
	free(whole);
}
