#include "cli/recording_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include "cli/archive/members.h"
#include "format/perf/file.h"

/* -1 for an ordinary folder, even one that holds a recording called "data". */
static int
open_first_file(int folder)
{
	char header[PERF_FILE_HEADER_SIZE];
	struct stat file;

	if (fstat(folder, &file) != 0 || !S_ISDIR(file.st_mode) ||
	    fstatat(folder, "data", &file, 0) != 0 || !S_ISREG(file.st_mode))
		return -1;

	int fd = openat(folder, "data", O_RDONLY | O_CLOEXEC);
	if (fd < 0 || fstatat(folder, "kcore_dir", &file, 0) == 0 ||
	    (pread(fd, header, sizeof header, 0) == (ssize_t)sizeof header &&
		perf_file_has_parts(header)))
		return fd;
	close(fd);
	return -1;
}

int
recording_open(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int first = fd < 0 ? -1 : open_first_file(fd);

	if (first < 0)
		return fd;
	close(fd);
	return first;
}

int
recording_stat(const char *path, struct stat *file)
{
	const struct member *member = member_find(path);

	if (member) {
		*file = member->file;
		return 0;
	}
	if (stat(path, file) != 0)
		return -1;

	int fd = S_ISDIR(file->st_mode) ? recording_open(path) : -1;
	if (fd < 0)
		return 0;

	int result = fstat(fd, file);
	close(fd);
	return result;
}
