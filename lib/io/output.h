/*
 * Buffered output. Writers append to `buf`, and call output_tick() after each whole record.
 * A write error fails the run, and what follows is discarded.
 */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "base/buf.h"
#include "base/limits.h"
#include "cli/pending.h"

#define OUTPUT_CHUNK (128 * KIB)

struct output {
	struct buf buf;
	struct diag *diag;
	uint64_t flushed; /* bytes, before compression */
	bool keep_partial; /* a partial result gets the file's real name */

	int fd; /* -1 once writing has failed */
	const char *path; /* NULL for a descriptor */
	char *target; /* where `pending` goes; NULL when writing straight to fd */
	struct pending pending;
	struct codec *packer;
	struct buf packed;
};

/* Writes to a descriptor that stays the caller's. -1 only counts the bytes. */
void output_attach(struct output *out, int fd, struct diag *diag);

/*
 * Writes to `path`, compressed if it ends in .gz or .zst; to standard output for NULL or "-".
 * Call output_close() whatever the result.
 */
MUST_USE bool output_open(struct output *out, const char *path, struct diag *diag);

void output_flush(struct output *out);

static inline void
output_tick(struct output *out)
{
	if (out->buf.len >= OUTPUT_CHUNK)
		output_flush(out);
}

static inline uint64_t
output_size(const struct output *out)
{
	return out->flushed + out->buf.len;
}

/* By the run's status, a file takes its name, becomes PATH.partial, or is discarded. */
void output_close(struct output *out);

#endif
