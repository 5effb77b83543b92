/* Commands that are shown to be pasted. */
#ifndef BASE_SHELL_H
#define BASE_SHELL_H

#include "base/buf.h"

/*
 * Appends a blank, and any bytes as one word of sh. The result has no control character, and
 * nothing but printable ASCII unless `keeps_utf8`.
 */
void shell_add_word(struct buf *to, struct str word, bool keeps_utf8);

/* The same for a file, so that it is not taken for an option. */
void shell_add_path(struct buf *to, const char *path, bool keeps_utf8);

#endif
