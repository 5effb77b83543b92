#include "symbols/files.h"

#include "base/limits.h"
#include "io/source.h"

void
fail_if_starved(struct diag *diag)
{
	if (errno == ENOMEM)
		diag_fail_memory(diag);
	else if (errno == EMFILE || errno == ENFILE)
		diag_fail_errno(diag, "cannot open a file that the recording refers to");
}

struct source *
host_open_file(const char *path, struct diag *diag)
{
	errno = 0;

	struct source *source = path ? diag->host->open_file(path) : NULL;
	if (!source)
		fail_if_starved(diag);
	return source;
}

struct str
small_file_read(const char *path, struct buf *to)
{
	struct source *source = host_open_file(path, to->diag);
	char *bytes;

	to->len = 0;
	if (source && (bytes = buf_room(to, 4 * KIB)) != NULL)
		to->len = source->read(source, bytes, 4 * KIB, 0, to->diag);
	if (source)
		source->close(source);
	return buf_str(to);
}
