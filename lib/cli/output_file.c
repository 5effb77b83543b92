#include "cli/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/number.h"
#include "cli/os.h"
#include "cli/same_bytes.h"
#include "cli/signals.h"
#include "cli/stamp.h"

#define MOST_LINKS 40
#define MOST_RESERVED_AHEAD (2 * MIB)

/* How long an interrupted program waits for the reader of its output. */
#define STALL_MS 2000

static bool
fail(const struct output_file *file, struct diag *diag)
{
	diag_fail_errno(diag, "cannot write %s", file->path ? file->path : "standard output");
	return false;
}

/* Reserving costs a fifth of what writing a chunk does, so it is done for several at a time. */
static void
reserve(struct output_file *file, size_t len)
{
	if (file->written + len > file->reserved && len >= OUTPUT_CHUNK) {
		uint64_t at = (uint64_t)lseek(file->fd, 0, SEEK_CUR);
		uint64_t ahead = at == file->written ? MIN(at / 4, MOST_RESERVED_AHEAD) : 0;

		os_reserve(file->fd, at, len + ahead);
		file->reserved = file->written + len + ahead;
	}
	file->written += len;
}

/* Frees what was reserved past the end, unless another writer has a part in the file. */
static void
release_reserved(const struct output_file *file)
{
	struct stat status;

	if (file->reserved > file->written && fstat(file->fd, &status) == 0 &&
	    (uint64_t)status.st_size == file->written)
		(void)!ftruncate(file->fd, status.st_size);
}

static bool
write_file(struct destination *to, struct str bytes, struct diag *diag)
{
	struct output_file *file = OWNER_OF(to, struct output_file, destination);

	interrupt_wakes_caller();
	if (file->reserves)
		reserve(file, bytes.len);
	while (bytes.len) {
		size_t len = bytes.len;

		/* A held signal must still end a program whose reader has stalled. */
		if (interrupt_is_pending() && !file->is_regular) {
			if (!os_await_writing(file->fd, STALL_MS))
				interrupt_deliver();
			len = MIN(len, _POSIX_PIPE_BUF);
		}

		ssize_t written = os_write(file->fd, (struct str){bytes.ptr, len});
		if (written < 0)
			return fail(file, diag);
		bytes = str_after(bytes, (size_t)written);
	}
	return true;
}

/* The descriptor that a path stands for, or -1. Opened by name, its file would start afresh. */
static int
descriptor_of(struct str path)
{
	const struct str folders[] = {STR("/dev/fd/"), STR("/proc/self/fd/")};
	uint64_t fd;

	for (size_t i = 0; i < COUNT_OF(folders); i++) {
		if (str_starts(path, folders[i]) &&
		    parse_uint(str_after(path, folders[i].len), &fd) && fd <= INT_MAX)
			return (int)fd;
	}
	if (str_equal(path, STR("/dev/stderr")))
		return STDERR_FILENO;
	return str_equal(path, STR("/dev/stdout")) ? STDOUT_FILENO : -1;
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static bool
follow_links(struct buf *path)
{
	char link[PATH_MAX];

	for (int i = 0; i < MOST_LINKS; i++) {
		if (!buf_c_string(path))
			return false;

		ssize_t len = readlink(path->data, link, sizeof link);
		if (len <= 0 || descriptor_of(buf_str(path)) >= 0)
			return true;
		path->len = *link == '/' ? 0 : path->len - str_file_name(buf_str(path)).len;
		buf_add(path, (struct str){link, (size_t)len});
	}
	errno = ELOOP;
	return false;
}

static int
open_path(struct output_file *file)
{
	struct stat existing;

	buf_add(&file->target, str_from(file->path));
	if (!follow_links(&file->target))
		return -1;

	int fd = descriptor_of(buf_str(&file->target));
	if (fd >= 0)
		return fcntl(fd, F_DUPFD_CLOEXEC, 0);
	/* A device or a named pipe must be written to, never replaced. */
	if (stat(file->path, &existing) == 0 && !S_ISREG(existing.st_mode))
		return open(file->path, O_WRONLY | O_CLOEXEC);
	file->draft = draft_open(file->target.data, file->lineage.audience);
	return file->draft ? file->draft->fd : -1;
}

static enum codec_kind
packing_of(struct str path)
{
	if (str_ends(path, STR(".gz")))
		return CODEC_GZIP;
	return str_ends(path, STR(".zst")) ? CODEC_ZSTD : CODEC_NONE;
}

bool
output_file_open(
    struct output_file *file, const char *path, struct lineage lineage, struct diag *diag)
{
	*file = (struct output_file){
	    .out = output_new(&file->destination, packing_of(str_from(path)), diag),
	    .destination = {write_file},
	    .path = names_file(path) ? path : NULL,
	    .target = buf_new(diag),
	    .lineage = lineage};
	file->fd = file->path ? open_path(file) : STDOUT_FILENO;
	if (file->fd < 0) {
		file->out.to = NULL;
		return fail(file, diag);
	}

	struct stat status;
	file->destination.takes_any_thread = true;
	file->is_regular = fstat(file->fd, &status) == 0 && S_ISREG(status.st_mode);
	if (!file->is_regular)
		os_widen_pipe(file->fd);

	/* ext4 saves a file before it replaces another, but only if its space was not reserved. */
	file->reserves = file->is_regular && os_likes_reserving(file->fd) &&
	    (!file->draft || lstat(file->target.data, &status) != 0);
	return !diag->stopped;
}

void
output_file_close(struct output_file *file)
{
	output_close(&file->out);
	release_reserved(file);
	if (file->fd < 0 || (file->draft && file->out.diag->status == STATUS_ERROR))
		return;
	/* NFS may report a full disk only now. */
	if (file->draft ? !draft_close(file->draft) : close(file->fd) != 0)
		fail(file, file->out.diag);
}

/* PATH.partial, or PATH.2.partial and so on if that is an input. */
static const char *
name_partial(struct buf *target, const struct table *inputs)
{
	size_t len = target->len;
	const char *name = buf_printf(target, ".partial");

	for (unsigned number = 2; name && file_set_has_path(inputs, name); number++) {
		target->len = len;
		name = buf_printf(target, ".%u.partial", number);
	}
	return name;
}

/* Moves a file to the first free name of PATH.~1~, PATH.~2~ and so on, as cp --backup does. */
static bool
back_up(const char *path, struct diag *diag)
{
	struct buf backup = buf_new(diag);
	unsigned number = 0;
	int fd;

	do {
		backup.len = 0;
		fd = buf_printf(&backup, "%s.~%u~", path, ++number)
		    ? open(backup.data, O_WRONLY | O_CREAT | O_EXCL, 0600)
		    : -1;
	} while (fd < 0 && errno == EEXIST && !diag->stopped);

	bool is_moved = fd >= 0 && close(fd) == 0 && rename(path, backup.data) == 0;
	if (is_moved)
		diag_say(diag, "%s may be a recording, so kept it as %s", path, backup.data);
	else
		diag_fail_errno(diag, "cannot keep %s under another name", path);
	if (!is_moved && fd >= 0)
		unlink(backup.data);
	buf_free(&backup);
	return is_moved;
}

/* Frees a derived name for the draft, without losing anything but an earlier result. */
static bool
claim(const struct output_file *file, const char *name, struct diag *diag)
{
	struct stat there;

	stamp_put(file->draft->path, file->lineage.origin);
	if (lstat(name, &there) != 0)
		return true;
	if (S_ISREG(there.st_mode) &&
	    (stamp_is(name, file->lineage.origin) || same_bytes(file->draft->path, name, diag)))
		return true;
	return back_up(name, diag);
}

void
output_file_name(struct output_file *file, bool keep_partial, const struct table *inputs)
{
	struct diag *diag = file->out.diag;
	bool set_aside =
	    interrupt_is_pending() || (diag->status == STATUS_PARTIAL && !keep_partial);

	if (!file->draft || diag->status == STATUS_ERROR)
		return;
	diag_report(diag);

	const char *name = set_aside ? name_partial(&file->target, inputs) : file->target.data;
	if (diag->stopped ||
	    ((set_aside || file->lineage.is_name_derived) && !claim(file, name, diag)))
		return;
	if (!draft_rename(file->draft, name))
		fail(file, diag);
	else if (set_aside)
		diag_say(diag, "left the partial result as %s", name);
}

void
output_file_free(struct output_file *file)
{
	draft_free(file->draft);
	buf_free(&file->target);
}
