/* The bytes of a file or a pipe, as stored. Decoders use input.h, which is built on this. */
#ifndef IO_SOURCE_H
#define IO_SOURCE_H

#include "base/diag.h"

/*
 * The first member of its owner's struct.
 *
 * read   gives as many bytes as are ready, and at least one; 0 at the end, and after an error,
 *        which it reports. Unless the source is seekable, `offset` is where the last read ended.
 *        With NULL for the diag it neither waits nor reports, and gives 0 instead. Jobs may read
 *        a seekable source that way, several at once.
 * close  frees the source.
 */
struct source {
	size_t (*read)(
	    struct source *source, char *to, size_t room, uint64_t offset, struct diag *diag);
	void (*close)(struct source *source);
	bool seekable;
	uint64_t size; /* if seekable */
};

/* Reads a seekable source until `len` bytes have come or it gives none. Returns how many. */
MUST_USE static inline size_t
source_fill(struct source *source, char *to, size_t len, uint64_t offset, struct diag *diag)
{
	size_t done = 0;

	for (size_t got = 1; got && done < len; done += got)
		got = source->read(source, to + done, len - done, offset + done, diag);
	return done;
}

#endif
