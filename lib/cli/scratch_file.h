/* Scratch files. They have no name, so they go when the program does, however it ends. */
#ifndef CLI_SCRATCH_FILE_H
#define CLI_SCRATCH_FILE_H

#include "store/scratch.h"

/* In $TMPDIR, else /var/tmp: /tmp is often memory. NULL with the run failed. */
MUST_USE struct scratch_file *scratch_file_open(struct diag *diag);

#endif
