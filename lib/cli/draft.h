/* A file that takes its place only when it is complete, so that make never sees half of it. */
#ifndef CLI_DRAFT_H
#define CLI_DRAFT_H

#include "base/str.h"
#include "cli/audience.h"

struct draft {
	struct draft *_Atomic older;
	int fd; /* -1 once it is closed */
	bool named; /* it can be seen in its folder, so it must be removed */
	char path[];
};

/*
 * Starts a file in the folder of `target`, with the mode of any file there, and at no time open
 * beyond the audience. NULL with errno set. Only the main thread has drafts.
 */
MUST_USE struct draft *draft_open(const char *target, struct audience audience);

/* These two set errno. */
MUST_USE bool draft_close(struct draft *draft);
MUST_USE bool draft_rename(struct draft *draft, const char *path);

/* Removes the file unless it was renamed. Quickest for the newest draft. NULL is ignored. */
void draft_free(struct draft *draft);

/* For a signal handler. */
void drafts_remove_all(void);

#endif
