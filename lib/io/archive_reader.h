/* libarchive, reading from a source. */
#ifndef IO_ARCHIVE_READER_H
#define IO_ARCHIVE_READER_H

#include <archive.h>

#include "base/buf.h"
#include "io/source.h"

struct archive_reader {
	struct archive *archive;
	struct source *origin; /* borrowed */
	uint64_t offset; /* of the next read */
	struct buf block;
	bool is_given; /* libarchive has had the block */
	bool has_ended; /* it has asked for more than there is */
};

/*
 * `start` has been read from `origin`, up to `offset`. The caller then tells libarchive what to
 * expect. False with the run failed. Call archive_reader_free() whatever the result.
 */
MUST_USE bool archive_reader_new(struct archive_reader *reader, struct source *origin,
    struct str start, uint64_t offset, struct diag *diag);

/* Reads as far as libarchive needs to know the format. The reader must not move after that. */
MUST_USE bool archive_reader_start(struct archive_reader *reader);

/* The next bytes of the file in hand, and their offset in it. Returns libarchive's result. */
int archive_reader_next(struct archive_reader *reader, struct str *bytes, int64_t *offset);

/* How far libarchive has got in the source. */
uint64_t archive_reader_position(struct archive_reader *reader);

/* Reads the rest of a source that is not seekable. */
void archive_reader_drain(struct archive_reader *reader);

/* What is wrong with the data, after an error. A lack of memory fails the run. */
const char *archive_reader_fault(struct archive_reader *reader);

void archive_reader_free(struct archive_reader *reader);

#endif
