#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/limits.h"
#include "io/gzip.h"

#define GZIP_OR_ZLIB_HEADER (MAX_WBITS + 32)

struct zlib {
	struct codec codec;
	z_stream stream;
};

static int
step(struct codec *codec, int (*call)(z_stream *, int), int flush, struct str *from, struct buf *to)
{
	z_stream *stream = &((struct zlib *)codec)->stream;
	uInt offered = (uInt)MIN(from->len, UINT32_MAX);

	stream->next_in = (const Bytef *)from->ptr;
	stream->avail_in = offered;
	stream->next_out = (Bytef *)to->data + to->len;
	stream->avail_out = (uInt)MIN(to->capacity - to->len, UINT32_MAX);

	int result = call(stream, flush);
	codec->position += offered - stream->avail_in;
	*from = str_after(*from, offered - stream->avail_in);
	buf_commit(to, (const char *)stream->next_out);
	return result;
}

static const char *
name_damage(const char *message)
{
	if (strstr(message, "header") || strstr(message, "method"))
		return GZIP_BAD_HEADER;
	return strstr(message, "check") ? GZIP_BAD_CHECKSUM : GZIP_BAD_DATA;
}

static const char *
unpack(struct codec *codec, struct str *packed, struct buf *to)
{
	z_stream *stream = &((struct zlib *)codec)->stream;

	if (!gzip_has_work(codec, packed))
		return NULL;

	int result = step(codec, inflate, Z_NO_FLUSH, packed, to);
	codec->at_boundary = result == Z_STREAM_END;
	if (codec->at_boundary)
		result = inflateReset(stream);
	if (result == Z_MEM_ERROR)
		diag_fail_memory(to->diag);
	if (result == Z_OK || result == Z_BUF_ERROR)
		return NULL;
	return name_damage(stream->msg ? stream->msg : "");
}

static void
close_zlib(struct codec *codec)
{
	(codec->pack ? deflateEnd : inflateEnd)(&((struct zlib *)codec)->stream);
	free(codec);
}

static struct codec *
opened(struct zlib *self, int result, struct codec codec, struct diag *diag)
{
	if (result != Z_OK) {
		diag_fail_memory(diag);
		free(self);
		return NULL;
	}
	self->codec = codec;
	return &self->codec;
}

struct codec *
zlib_unpacker_open(struct diag *diag)
{
	struct zlib *self = allocate(diag, sizeof *self);

	return self ? opened(self, inflateInit2(&self->stream, GZIP_OR_ZLIB_HEADER),
			  (struct codec){unpack, NULL, close_zlib}, diag)
		    : NULL;
}

#ifdef WITHOUT_ISAL
#define NO_HEADER (-MAX_WBITS)
#define MEMORY_LEVEL 8

struct codec *
gzip_unpacker_open(struct diag *diag)
{
	return zlib_unpacker_open(diag);
}

static void
pack(struct codec *codec, struct str plain, bool last, struct buf *to)
{
	deflateReset(&((struct zlib *)codec)->stream);
	while (buf_room(to, 64 * KIB) &&
	    step(codec, deflate, last ? Z_FINISH : Z_SYNC_FLUSH, &plain, to) == Z_OK &&
	    to->len == to->capacity)
		continue;
}

struct codec *
gzip_packer_open(struct diag *diag)
{
	struct zlib *self = allocate(diag, sizeof *self);

	return self ? opened(self,
			  deflateInit2(&self->stream, Z_BEST_SPEED, Z_DEFLATED, NO_HEADER,
			      MEMORY_LEVEL, Z_DEFAULT_STRATEGY),
			  (struct codec){NULL, pack, close_zlib}, diag)
		    : NULL;
}

uint32_t
gzip_checksum(uint32_t before, struct str bytes)
{
	return bytes.len ? (uint32_t)crc32_z(before, (const Bytef *)bytes.ptr, bytes.len) : before;
}
#endif
