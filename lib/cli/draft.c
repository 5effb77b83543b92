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

struct draft *
draft_open(const char *target)
{
	struct str folder = str_between(target, str_file_name(str_from(target)).ptr);
	struct draft *draft = malloc(sizeof *draft + folder.len + sizeof PREFIX + NUMBER_SIZE);

	if (!draft)
		return NULL;

	char *name = put_bytes(draft->path, folder.ptr, folder.len);
	*name = '\0';
	draft->fd = os_open_unnamed(folder.len ? draft->path : ".", 0666);
	draft->named = false;
	*put_uint(PUT(name, PREFIX), random_seed()) = '\0';
	draft->older = newest;
	newest = draft;
	if (draft->fd < 0) {
		draft->fd = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		draft->named = draft->fd >= 0;
	}
	if (draft->fd >= 0)
		return draft;
	draft_free(draft);
	return NULL;
}

bool
draft_close(struct draft *draft, const char *target)
{
	struct stat replaced;
	int fd = draft->fd;

	/* Some file systems have no modes, which is no reason to lose the result. */
	if (stat(target, &replaced) == 0)
		(void)fchmod(fd, replaced.st_mode & 0777);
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
