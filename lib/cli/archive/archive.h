/* Opening a zip or tar archive, so that its files can be read as a folder's are. */
#ifndef CLI_ARCHIVE_ARCHIVE_H
#define CLI_ARCHIVE_ARCHIVE_H

#include "base/buf.h"

/* What the files of an archive on standard input are said to be in. */
#define PIPED_ARCHIVE "standard input"

/* Whether a name has the suffix of one. */
bool archive_is_named(struct str name);

/*
 * If a path, or standard input for NULL or "-", is an archive or leads into one, this adds its
 * files to cli/archive/members.h and is true. Damage makes the result partial. Otherwise it says
 * nothing, and leaves a pipe to be read from its start.
 */
MUST_USE bool archive_open(const char *path, struct diag *diag);

#endif
