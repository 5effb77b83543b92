/*
 * Space outside memory, which goes when the program does. It is only for the sorter, the spool and
 * the paged file; all other code uses those.
 */
#ifndef STORE_SCRATCH_H
#define STORE_SCRATCH_H

#include "io/source.h"

/* What a host provides. It is read and closed as a seekable source. Errors fail the run. */
struct scratch_file {
	struct source source;
	bool (*write)(
	    struct scratch_file *file, struct str bytes, uint64_t offset, struct diag *diag);
};

/* A scratch file that is made by the first write. The zero value is empty. */
struct scratch {
	struct scratch_file *file;
};

/* Leaves it empty and usable. */
void scratch_free(struct scratch *scratch);

static inline uint64_t
scratch_size(const struct scratch *scratch)
{
	return scratch->file ? scratch->file->source.size : 0;
}

/* These are false with the run failed. */
bool scratch_write(struct scratch *scratch, struct str bytes, uint64_t offset, struct diag *diag);

static inline bool
scratch_append(struct scratch *scratch, struct str bytes, struct diag *diag)
{
	return scratch_write(scratch, bytes, scratch_size(scratch), diag);
}

/* Reads exactly `len` bytes that were written before. The diag may be NULL. */
MUST_USE bool scratch_read(
    const struct scratch *scratch, char *to, size_t len, uint64_t offset, struct diag *diag);

#endif
