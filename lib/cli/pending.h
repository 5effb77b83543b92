/* A file that takes its place only when it is complete, so that make never sees half of it. */
#ifndef CLI_PENDING_H
#define CLI_PENDING_H

#include "base/buf.h"

struct pending {
	int fd;
	bool named; /* the draft can be seen in the folder, so it must be removed */
	struct buf draft; /* its path */
};

/* Starts a file in the folder of `path`. False with errno set. One may be open at a time. */
MUST_USE bool pending_open(struct pending *file, const char *path, struct diag *diag);

/* Closes the file and puts it at `path`, with the mode of any that it replaces. Sets errno. */
MUST_USE bool pending_commit(struct pending *file, const char *path);

/* Removes what is left of the file, if anything. */
void pending_discard(struct pending *file);

#endif
