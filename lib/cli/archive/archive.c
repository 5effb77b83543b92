#include "cli/archive/archive.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/archive/members.h"
#include "cli/archive/unpack.h"
#include "cli/os.h"
#include "cli/signals.h"
#include "format/format.h"
#include "format/unreadable.h"

bool
archive_is_named(struct str name)
{
	return format_suffix_in(ARCHIVE_SUFFIXES, name).len;
}

/* tar's mark lies far in, and a live capture must not be kept waiting for as many bytes. */
static bool
starts_archive(struct input *in)
{
	return zip_probe(in) ||
	    ((input_left(in) >= TAR_HEADER_SIZE || !format_certain(in)) && tar_probe(in));
}

/* One that is empty is not seekable, but it can be opened again. */
static bool
is_plain_file(const char *path)
{
	struct stat file;

	return names_file(path) && stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

static bool
is_archive(const char *path, struct diag *diag)
{
	struct diag *mute = allocate(diag, sizeof *mute);
	struct input in;

	if (!mute)
		return false;
	diag_mute(diag, mute);

	struct input_file *file = input_file_open(&in, path, mute);
	if (file && !file->source.seekable && !is_plain_file(path)) {
		input_file_keep(file, path, diag);
		interrupt_hold();
	}

	bool found = file && starts_archive(&in);
	input_close(&in);
	free(mute);
	return found;
}

static bool
open_whole(const char *path, struct str wanted, struct diag *diag)
{
	const struct member *outer = member_find(path);
	const char *name = names_file(path) ? path : PIPED_ARCHIVE;
	struct member archive = outer ? *outer : (struct member){name, strlen(name)};
	struct input in;

	if (!is_archive(path, diag))
		return false;

	struct input_file *file = input_file_open(&in, path, diag);
	if (file && (outer || fstat(file->fd, &archive.file) == 0)) {
		archive.is_in_place = !outer && name == path && file->source.seekable;
		if (!diag->quiet && isatty(STDERR_FILENO))
			input_file_show_progress(file, diag->program, os_seconds());
		archive_unpack(&in, file, &archive, wanted);
	}
	input_close(&in);
	return true;
}

bool
archive_open(const char *path, struct diag *diag)
{
	size_t len = names_file(path) ? archive_len_in(path, &(struct stat){0}) : 0;

	if (!len || member_find(path))
		return open_whole(path, STR(""), diag);

	/* What belongs with a file, such as its symbols, has a name that starts as its does. */
	const char *name = str_file_name(str_from(path)).ptr;
	struct buf archive = buf_new(diag);
	bool is_open = buf_printf(&archive, "%.*s", (int)len, path) &&
	    open_whole(archive.data, str_between(path, name + strcspn(name, ".")), diag);
	buf_free(&archive);
	return is_open;
}
