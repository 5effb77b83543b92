/*
 * The files that a recording refers to. One that is not there is no error, but lacking the memory
 * or a descriptor for it fails the run: the result would look like that of a missing file.
 */
#ifndef SYMBOLS_FILES_H
#define SYMBOLS_FILES_H

#include <errno.h>

#include "base/buf.h"

/* For a call that has failed, and before which errno was set to 0. */
void fail_if_starved(struct diag *diag);

/* The path may be NULL. NULL if there is no such file. */
MUST_USE struct source *host_open_file(const char *path, struct diag *diag);

/* Makes `to` hold the start of a small file, and returns it; empty if there is none. */
struct str small_file_read(const char *path, struct buf *to);

#endif
