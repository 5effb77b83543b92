#include "cli/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "cli/archive/members.h"
#include "cli/host.h"
#include "cli/os.h"
#include "cli/recording_folder.h"
#include "cli/signals.h"

#define PROGRESS_DELAY 1.0
#define PROGRESS_INTERVAL 0.2

/* A signal ends a wait, unless it comes just before. Then it is noticed this much later. */
#define WAIT_MS 500

/* Little is kept of each pipe, since there may be many. */
#define KEPT_READ (4 * KIB)

static struct input_file *kept_pipes;

void
input_file_show_progress(struct input_file *file, const char *program, double start_time)
{
	file->progress_name = program;
	file->progress_due = start_time + PROGRESS_DELAY;
}

static void
show_progress(struct input_file *file, uint64_t offset)
{
	double now = os_seconds();

	if (now < file->progress_due)
		return;
	file->progress_due = now + PROGRESS_INTERVAL;
	progress_show(file->progress_name, offset, file->source.size);
}

/* A terminal tells of its end only once. */
static ssize_t
read_until_end(struct input_file *file, char *to, size_t room)
{
	ssize_t got = file->has_ended ? 0 : os_read(file->fd, to, room);

	file->has_ended = got == 0;
	return got;
}

static ssize_t
read_pipe(struct input_file *file, char *to, size_t room, struct diag *diag)
{
	bool ready = file->has_ended || os_await_reading(file->fd, 0);

	if (!diag)
		return ready && !interrupt_is_pending() ? read_until_end(file, to, room) : 0;
	if (!ready && file->flush_before_wait)
		output_flush(file->flush_before_wait);
	while (!ready && !interrupt_is_overdue())
		ready = os_await_reading(file->fd, WAIT_MS);

	ssize_t got = interrupt_is_overdue() ? 0 : read_until_end(file, to, room);
	if (got == 0 && interrupt_is_pending())
		diag_damage(diag, "input.interrupted", "interrupted; kept all that had arrived");
	return got;
}

static ssize_t
read_kept_pipe(struct input_file *file, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	if (offset < file->kept.len) {
		room = MIN(room, file->kept.len - (size_t)offset);
		memcpy(to, file->kept.data + offset, room);
		return (ssize_t)room;
	}

	ssize_t got = read_pipe(file, to, file->kept_for ? MIN(room, KEPT_READ) : room, diag);
	if (file->kept_for && got > 0)
		buf_add(&file->kept, (struct str){to, (size_t)got});
	return got;
}

static ssize_t
read_part(struct input_file *file, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	if (file->is_member)
		room = (size_t)MIN(room, file->source.size - MIN(offset, file->source.size));
	if (file->store)
		return (ssize_t)file->store->read(
		    file->store, to, room, file->start + offset, diag);
	return os_read_at(file->fd, to, room, file->start + offset);
}

static size_t
read_file(struct source *source, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	struct input_file *file = (struct input_file *)source;
	ssize_t got = source->seekable ? read_part(file, to, room, offset, diag)
				       : read_kept_pipe(file, to, room, offset, diag);

	if (got <= 0 && !diag)
		return 0;
	if (got < 0) {
		diag_fail(diag, "%s", strerror(errno));
		return 0;
	}
	if (got == 0 && offset < source->size)
		diag_damage(diag, "input.shrank",
		    "the file shrank from %" PRIu64 " bytes while it was read", source->size);
	file->given += (uint64_t)got;
	if (file->progress_name)
		show_progress(file, offset + (size_t)got);
	return (size_t)got;
}

static void
close_file(struct source *source)
{
	struct input_file *file = (struct input_file *)source;

	if (file->kept_for) {
		file->next_kept = kept_pipes;
		kept_pipes = file;
		return;
	}
	if (file->owns_fd)
		close(file->fd);
	buf_free(&file->kept);
	free(file);
}

void
input_file_keep(struct input_file *file, const char *path, struct diag *diag)
{
	file->kept_for = names_file(path) ? path : "-";
	if (!file->kept.diag)
		file->kept = buf_new(diag);
}

static struct input_file *
take_kept(const char *path)
{
	for (struct input_file **link = &kept_pipes; *link; link = &(*link)->next_kept) {
		struct input_file *file = *link;

		if (strcmp(file->kept_for, path) == 0) {
			*link = file->next_kept;
			file->kept_for = NULL;
			file->given = 0;
			return file;
		}
	}
	return NULL;
}

struct input_file *
input_file_of(int fd, bool owns_fd)
{
	struct stat status;
	struct input_file *file = fstat(fd, &status) == 0 ? malloc(sizeof *file) : NULL;

	if (!file) {
		if (owns_fd)
			close(fd);
		return NULL;
	}
	*file = (struct input_file){{read_file, close_file}, fd, owns_fd};

	off_t start = S_ISREG(status.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
	/* Files in /proc claim to be empty. */
	file->source.seekable = start >= 0 && status.st_size > start;
	if (file->source.seekable) {
		file->start = (uint64_t)start;
		file->source.size = (uint64_t)(status.st_size - start);
	} else {
		os_widen_pipe(fd);
	}
	return file;
}

struct input_file *
input_file_of_member(const struct member *member)
{
	char *archive = member->is_in_place ? strndup(member->path, member->archive_len) : NULL;
	int fd = archive ? open(archive, O_RDONLY | O_CLOEXEC) : -1;
	struct input_file *file = member->is_in_place && fd < 0 ? NULL : malloc(sizeof *file);

	free(archive);
	if (file)
		*file = (struct input_file){
		    {read_file, close_file, true, (uint64_t)member->file.st_size}, fd, fd >= 0,
		    .store = fd < 0 ? &member_store()->unpacked->source : NULL, member->start,
		    true};
	else if (fd >= 0)
		close(fd);
	return file;
}

static struct input_file *
open_path(const char *name)
{
	const struct member *member = member_find(name);
	struct input_file *kept = take_kept(name ? name : "-");

	if (kept || member)
		return kept ? kept : input_file_of_member(member);

	int fd = name ? recording_open(name) : STDIN_FILENO;
	return fd < 0 ? NULL : input_file_of(fd, name != NULL);
}

struct input_file *
input_file_open(struct input *in, const char *path, struct diag *diag)
{
	const char *name = names_file(path) ? path : NULL;
	struct input_file *file = open_path(name);
	int error = errno;

	if (input_open(in, file ? &file->source : NULL, name, diag))
		return file;
	diag_fail(diag, "%s", strerror(error));
	return NULL;
}
