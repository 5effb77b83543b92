#include "cli/draft.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "base/seed.h"
#include "cli/os.h"

#define PREFIX ".evtools-"

/* A signal handler can be told of the drafts in no other way. */
static struct draft *_Atomic newest;

static struct draft *
create(const char *target, mode_t mode)
{
	struct str folder = str_between(target, str_file_name(str_from(target)).ptr);
	struct draft *draft = malloc(sizeof *draft + folder.len + sizeof PREFIX + NUMBER_SIZE);

	if (!draft)
		return NULL;

	char *name = put_bytes(draft->path, folder.ptr, folder.len);
	*name = '\0';
	draft->fd = os_open_unnamed(folder.len ? draft->path : ".", mode);
	draft->named = false;
	*put_uint(PUT(name, PREFIX), random_seed()) = '\0';
	draft->older = newest;
	newest = draft;
	if (draft->fd < 0) {
		draft->fd = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		draft->named = draft->fd >= 0;
	}
	if (draft->fd >= 0)
		return draft;
	draft_free(draft);
	return NULL;
}

struct draft *
draft_open(const char *target, struct audience audience)
{
	struct stat replaced;
	struct stat made;
	bool replaces = stat(target, &replaced) == 0;

	if (replaces)
		audience_narrow(&audience, &replaced);

	struct draft *draft = create(target, 0666 & ~audience.withheld);
	if (!draft || fstat(draft->fd, &made) != 0)
		return draft;

	/* Some file systems have no modes, which is no reason to lose the result. */
	mode_t mode = (replaces ? replaced.st_mode : made.st_mode) & 0777;
	(void)fchmod(draft->fd, mode & ~audience_withheld(audience, made.st_gid));
	return draft;
}

bool
draft_close(struct draft *draft)
{
	int fd = draft->fd;

	if (!draft->named && !os_link_unnamed(fd, draft->path))
		return false;
	draft->named = true;
	draft->fd = -1;
	return close(fd) == 0;
}

bool
draft_rename(struct draft *draft, const char *path)
{
	draft->named = rename(draft->path, path) != 0;
	return !draft->named;
}

void
draft_free(struct draft *draft)
{
	struct draft *_Atomic *link = &newest;

	if (!draft)
		return;
	if (draft->fd >= 0)
		close(draft->fd);
	if (draft->named)
		unlink(draft->path);
	while (*link != draft)
		link = &(*link)->older;
	*link = draft->older;
	free(draft);
}

void
drafts_remove_all(void)
{
	for (const struct draft *draft = newest; draft; draft = draft->older)
		unlink(draft->path);
}
