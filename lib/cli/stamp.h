/*
 * Knowing a file as one that we made. The stamp is an extended attribute, since several formats
 * have no room for one. Where a file system has none, or a copy dropped it, a file is a stranger's.
 */
#ifndef CLI_STAMP_H
#define CLI_STAMP_H

#include "base/str.h"

/* `origin` is the path of what the file was made from, of which the name counts; or NULL. */
void stamp_put(const char *path, const char *origin);

/* Whether the file got a stamp with such an origin, and has not been written over since. */
bool stamp_is(const char *path, const char *origin);

#endif
