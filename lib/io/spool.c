#include "io/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buf.h"
#include "cli/os.h"

static const char *
spool_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/var/tmp";
}

static void
fail(struct diag *diag, const char *action)
{
	diag_fail_errno(
	    diag, "cannot %s a scratch file in %s (set by TMPDIR)", action, spool_folder());
}

int
spool_open(struct diag *diag)
{
	int fd = os_open_unnamed(spool_folder(), 0600);

	if (fd >= 0)
		return fd;

	struct buf path = buf_new(diag);
	buf_add(&path, str_from(spool_folder()));
	buf_add(&path, STR("/evtools.XXXXXX"));

	char *name = buf_c_string(&path);
	if (name && (fd = mkstemp(name)) >= 0)
		unlink(name);
	else
		fail(diag, "make");
	buf_free(&path);
	return fd;
}

bool
spool_write(int fd, struct str bytes, struct diag *diag)
{
	if (os_write_all(fd, bytes))
		return true;
	fail(diag, "write");
	return false;
}

bool
spool_read(int fd, char *to, size_t len, uint64_t offset, struct diag *diag)
{
	for (size_t done = 0; done < len;) {
		ssize_t got = os_read_at(fd, to + done, len - done, offset + done);

		if (got <= 0) {
			if (got == 0)
				errno = EIO;
			fail(diag, "read");
			return false;
		}
		done += (size_t)got;
	}
	return true;
}
