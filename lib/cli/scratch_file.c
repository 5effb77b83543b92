/* Scratch files. They have no name, so they go when the program does, however it ends. */
#include <stdlib.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/limits.h"
#include "cli/host.h"
#include "cli/os.h"
#include "store/scratch.h"

#define RESERVED_AHEAD (4 * MIB)

struct unnamed_file {
	struct scratch_file file;
	int fd;
	uint64_t reserved; /* UINT64_MAX where that would not help */
};

static const char *
folder(void)
{
	const char *chosen = getenv("TMPDIR");

	return chosen && *chosen ? chosen : "/var/tmp";
}

static bool
fail(struct diag *diag, const char *action)
{
	diag_fail_errno(diag, "cannot %s a scratch file in %s (set by TMPDIR)", action, folder());
	return false;
}

static size_t
read_scratch(struct source *source, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	ssize_t got = os_read_at(((struct unnamed_file *)source)->fd, to, room, offset);

	if (got < 0 && diag)
		fail(diag, "read");
	return (size_t)MAX(got, 0);
}

static bool
write_scratch(struct scratch_file *file, struct str bytes, uint64_t offset, struct diag *diag)
{
	struct unnamed_file *self = (struct unnamed_file *)file;
	uint64_t end = offset + bytes.len;

	if (end > self->reserved) {
		self->reserved = end + MIN(end, RESERVED_AHEAD);
		os_reserve(self->fd, offset, self->reserved - offset);
	}
	return os_write_at(self->fd, bytes, offset) || fail(diag, "write");
}

static void
close_scratch(struct source *source)
{
	close(((struct unnamed_file *)source)->fd);
	free(source);
}

static int
open_and_unlink(struct diag *diag)
{
	struct buf path = buf_new(diag);
	int fd = -1;

	if (buf_printf(&path, "%s/evtools.XXXXXX", folder()) && (fd = mkstemp(path.data)) >= 0)
		unlink(path.data);
	else
		fail(diag, "make");
	buf_free(&path);
	return fd;
}

struct scratch_file *
scratch_file_open(struct diag *diag)
{
	struct unnamed_file *file = allocate(diag, sizeof *file);

	if (!file)
		return NULL;
	*file = (struct unnamed_file){
	    {{read_scratch, close_scratch, true}, write_scratch}, os_open_unnamed(folder(), 0600)};
	if (file->fd < 0 && (file->fd = open_and_unlink(diag)) < 0) {
		free(file);
		return NULL;
	}
	file->reserved = os_likes_reserving(file->fd) ? 0 : UINT64_MAX;
	return &file->file;
}
