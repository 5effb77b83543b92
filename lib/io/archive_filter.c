/* xz, bzip2 and lz4, which libarchive calls filters. */
#include <stdlib.h>

#include "io/archive_reader.h"
#include "io/codec.h"

struct filter {
	struct codec codec;
	struct archive_reader reader;
	struct str unread; /* of libarchive's last block */
	bool has_started;
};

/* libarchive would hand on what no filter knows as it is. */
static int
start(struct archive_reader *reader)
{
	struct archive_entry *only;

	archive_read_support_filter_xz(reader->archive);
	archive_read_support_filter_bzip2(reader->archive);
	archive_read_support_filter_lz4(reader->archive);
	archive_read_support_format_raw(reader->archive);
	archive_read_support_format_empty(reader->archive);
	if (!archive_reader_start(reader) || archive_filter_count(reader->archive) < 2)
		return ARCHIVE_FATAL;
	return archive_read_next_header(reader->archive, &only);
}

static const char *
unpack(struct codec *codec, struct str *packed, struct buf *to)
{
	struct filter *self = (struct filter *)codec;
	int result = self->has_started ? ARCHIVE_OK : start(&self->reader);

	(void)packed;
	self->has_started = true;
	while (result == ARCHIVE_OK && to->len < to->capacity) {
		size_t len = MIN(self->unread.len, to->capacity - to->len);

		if (len) {
			memcpy(to->data + to->len, self->unread.ptr, len);
			to->len += len;
			self->unread = str_after(self->unread, len);
		} else {
			result = archive_reader_next(&self->reader, &self->unread, &(int64_t){0});
		}
	}
	codec->at_boundary = result == ARCHIVE_EOF;
	codec->position = archive_reader_position(&self->reader);
	return result < ARCHIVE_OK ? archive_reader_fault(&self->reader) : NULL;
}

static void
close_filter(struct codec *codec)
{
	archive_reader_free(&((struct filter *)codec)->reader);
	free(codec);
}

struct codec *
filter_open(struct source *packed, struct str start, struct diag *diag)
{
	struct filter *self = allocate(diag, sizeof *self);

	if (!self)
		return NULL;
	self->codec = (struct codec){unpack, NULL, close_filter};
	if (archive_reader_new(&self->reader, packed, start, start.len, diag))
		return &self->codec;
	close_filter(&self->codec);
	return NULL;
}
