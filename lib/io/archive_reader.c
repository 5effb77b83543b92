#include "io/archive_reader.h"

#include <errno.h>
#include <stdio.h>

#include "base/limits.h"

#define BLOCK_SIZE (128 * KIB)

bool
archive_reader_new(struct archive_reader *reader, struct source *origin, struct str start,
    uint64_t offset, struct diag *diag)
{
	*reader =
	    (struct archive_reader){archive_read_new(), origin, offset, buf_new(diag), !start.len};
	if (!reader->archive)
		diag_fail_memory(diag);
	else if (buf_room(&reader->block, BLOCK_SIZE))
		buf_add(&reader->block, start);
	return !diag->stopped;
}

static la_ssize_t
read_block(struct archive *archive, void *context, const void **bytes)
{
	struct archive_reader *reader = context;
	struct source *origin = reader->origin;
	struct buf *block = &reader->block;

	(void)archive;
	if (reader->is_given) {
		block->len = reader->has_ended || block->diag->stopped
		    ? 0
		    : origin->read(origin, block->data, BLOCK_SIZE, reader->offset, block->diag);
		reader->offset += block->len;
		reader->has_ended = !block->len;
	}
	reader->is_given = true;
	*bytes = block->data;
	return (la_ssize_t)block->len;
}

static la_int64_t
seek(struct archive *archive, void *context, la_int64_t distance, int whence)
{
	struct archive_reader *reader = context;
	uint64_t size = reader->origin->size;
	uint64_t from = whence == SEEK_END ? size : whence == SEEK_CUR ? reader->offset : 0;

	(void)archive;
	reader->offset = MIN(from + (uint64_t)distance, size);
	reader->is_given = true;
	reader->has_ended = false;
	return (la_int64_t)reader->offset;
}

static la_int64_t
skip(struct archive *archive, void *context, la_int64_t distance)
{
	la_int64_t before = (la_int64_t)((struct archive_reader *)context)->offset;

	return seek(archive, context, distance, SEEK_CUR) - before;
}

bool
archive_reader_start(struct archive_reader *reader)
{
	if (reader->origin->seekable)
		archive_read_set_seek_callback(reader->archive, seek);
	return archive_read_open2(reader->archive, reader, NULL, read_block,
		   reader->origin->seekable ? skip : NULL, NULL) == ARCHIVE_OK;
}

int
archive_reader_next(struct archive_reader *reader, struct str *bytes, int64_t *offset)
{
	const void *start = NULL;
	size_t len = 0;
	int result = archive_read_data_block(reader->archive, &start, &len, offset);

	/* A wrong checksum comes as a warning, with the last bytes. */
	*bytes = (struct str){start, result == ARCHIVE_OK || result == ARCHIVE_WARN ? len : 0};
	return result;
}

uint64_t
archive_reader_position(struct archive_reader *reader)
{
	la_int64_t position = archive_filter_bytes(reader->archive, -1);

	return reader->has_ended || position < 0 ? reader->offset : (uint64_t)position;
}

void
archive_reader_drain(struct archive_reader *reader)
{
	while (!reader->origin->seekable && !reader->has_ended)
		read_block(reader->archive, reader, &(const void *){NULL});
}

const char *
archive_reader_fault(struct archive_reader *reader)
{
	const char *fault = archive_error_string(reader->archive);

	if (archive_errno(reader->archive) == ENOMEM)
		diag_fail_memory(reader->block.diag);
	if (reader->has_ended)
		return "the input is cut";
	return fault ? fault : "the data is damaged";
}

void
archive_reader_free(struct archive_reader *reader)
{
	archive_read_free(reader->archive);
	buf_free(&reader->block);
}
