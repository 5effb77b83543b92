#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/os.h"
#include "io/output.h"

#define PROGRESS_INTERVAL 0.2

static bool
fail(struct diag *diag)
{
	diag_fail(diag, "%s", strerror(errno));
	return false;
}

bool
source_open(struct source *source, const char *path, struct diag *diag)
{
	struct stat file;

	*source = (struct source){.fd = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO};
	source->owns_fd = path && source->fd >= 0;
	if (source->fd < 0 || fstat(source->fd, &file) != 0)
		return fail(diag);

	off_t start = S_ISREG(file.st_mode) ? lseek(source->fd, 0, SEEK_CUR) : -1;
	/* Files in /proc claim to be empty. */
	source->seekable = start >= 0 && file.st_size > start;
	if (source->seekable) {
		source->start = (uint64_t)start;
		source->size = (uint64_t)(file.st_size - start);
	} else {
		os_widen_pipe(source->fd);
	}
	return true;
}

static void
show_progress(struct source *source, struct diag *diag)
{
	double now = os_seconds();

	if (now < source->progress_due)
		return;
	diag_progress(diag, source->offset, source->size);
	source->progress_due = now + PROGRESS_INTERVAL;
}

size_t
source_read(struct source *source, char *to, size_t room, struct diag *diag)
{
	ssize_t got;

	if (source->seekable) {
		got = os_read_at(source->fd, to, room, source->start + source->offset);
	} else {
		if (source->flush_before_wait && !os_readable(source->fd))
			output_flush(source->flush_before_wait);
		got = os_read(source->fd, to, room);
	}
	if (got < 0) {
		fail(diag);
		return 0;
	}
	if (got == 0 && source->offset < source->size)
		diag_damage(diag, "input.shrank",
		    "the file shrank from %" PRIu64 " bytes while it was read", source->size);
	source->offset += (size_t)got;
	if (source->progress_due > 0)
		show_progress(source, diag);
	return (size_t)got;
}

void
source_close(struct source *source)
{
	if (source->owns_fd)
		close(source->fd);
	source->owns_fd = false;
}
