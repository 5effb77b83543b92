/* From the bytes of a zip or tar archive to its members. */
#ifndef CLI_ARCHIVE_UNPACK_H
#define CLI_ARCHIVE_UNPACK_H

#include "cli/archive/members.h"
#include "cli/input_file.h"

/*
 * Adds the members whose paths start with `wanted`. `in` reads `file`, of which nothing has been
 * consumed. `archive` describes that as a member; it is in place if it can be opened again.
 */
void archive_unpack(
    struct input *in, struct input_file *file, const struct member *archive, struct str wanted);

#endif
