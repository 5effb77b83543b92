#include "io/codec.h"

#include "base/limits.h"
#include "io/gzip.h"

#define STEP (64 * KIB)

struct codec *
unpacker_open(enum codec_kind kind, struct diag *diag)
{
	return kind == CODEC_GZIP ? zlib_unpacker_open(diag) : zstd_open(false, diag);
}

struct codec *
packer_open(enum codec_kind kind, struct diag *diag)
{
	return kind == CODEC_GZIP ? gzip_packer_open(diag) : zstd_open(true, diag);
}

void
codec_close(struct codec *codec)
{
	if (codec)
		codec->close(codec);
}

const char *
codec_unpack(struct codec *codec, struct str *packed, struct buf *to)
{
	const char *error;

	do
		error = codec->unpack(codec, packed, to);
	while (!error && packed->len && to->len < to->capacity);
	return error;
}

bool
unpacker_at_boundary(const struct codec *codec)
{
	return codec->at_boundary;
}

enum unpacked
unpack_all(enum codec_kind kind, struct str packed, struct buf *to, size_t limit)
{
	struct codec *codec = unpacker_open(kind, to->diag);
	bool whole = false;

	to->len = 0;
	while (
	    codec && to->len <= limit && buf_room(to, STEP) && !codec_unpack(codec, &packed, to)) {
		if (to->len < to->capacity) {
			whole = codec->at_boundary;
			break;
		}
	}
	codec_close(codec);
	return to->len > limit ? UNPACKED_TOO_BIG : whole ? UNPACKED_WHOLE : UNPACKED_DAMAGED;
}

void
codec_pack(struct codec *codec, struct str plain, bool last, struct buf *to)
{
	codec->pack(codec, plain, last, to);
}
