/* Scratch files. They have no name, so they go when the program does, however it ends. */
#ifndef IO_SPOOL_H
#define IO_SPOOL_H

#include "base/diag.h"

/* In $TMPDIR, else /var/tmp: /tmp is often memory. -1 with the run failed. */
MUST_USE int spool_open(struct diag *diag);

/* Appends. False with the run failed. */
bool spool_write(int fd, struct str bytes, struct diag *diag);

/* Reads exactly `len` bytes that were written before. */
MUST_USE bool spool_read(int fd, char *to, size_t len, uint64_t offset, struct diag *diag);

#endif
