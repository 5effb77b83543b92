/* A file that takes its place only when it is complete, so that make never sees half of it. */
#ifndef CLI_DRAFT_H
#define CLI_DRAFT_H

#include "base/str.h"

struct draft {
	struct draft *_Atomic older;
	int fd; /* -1 once it is closed */
	bool named; /* it can be seen in its folder, so it must be removed */
	char path[];
};

/* Starts a file in the folder of `target`. NULL with errno set. Only the main thread has drafts. */
MUST_USE struct draft *draft_open(const char *target);

/* Ends the writing, with the mode of any file at `target`. These two set errno. */
MUST_USE bool draft_close(struct draft *draft, const char *target);
MUST_USE bool draft_rename(struct draft *draft, const char *path);

/* Removes the file unless it was renamed. Quickest for the newest draft. NULL is ignored. */
void draft_free(struct draft *draft);

/* For a signal handler. */
void drafts_remove_all(void);

#endif
