#include "io/codec.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/limits.h"

#define STEP (64 * KIB)
#define GZIP_OR_ZLIB_HEADER (MAX_WBITS + 32)
#define GZIP_HEADER (MAX_WBITS + 16)
#define ZLIB_MEMORY_LEVEL 8

struct codec {
	enum codec_kind kind;
	bool packs, at_boundary;
	z_stream zlib;
	ZSTD_DCtx *zstd_unpacker;
	ZSTD_CCtx *zstd_packer;
};

static bool
start(struct codec *codec)
{
	if (codec->kind == CODEC_ZSTD && codec->packs) {
		codec->zstd_packer = ZSTD_createCCtx();
		return codec->zstd_packer &&
		    !ZSTD_isError(
			ZSTD_CCtx_setParameter(codec->zstd_packer, ZSTD_c_checksumFlag, 1));
	}
	if (codec->kind == CODEC_ZSTD) {
		codec->zstd_unpacker = ZSTD_createDCtx();
		return codec->zstd_unpacker &&
		    !ZSTD_isError(ZSTD_DCtx_setParameter(
			codec->zstd_unpacker, ZSTD_d_windowLogMax, LIMIT_ZSTD_WINDOW_BITS));
	}
	if (codec->packs)
		return deflateInit2(&codec->zlib, Z_BEST_SPEED, Z_DEFLATED, GZIP_HEADER,
			   ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
	return inflateInit2(&codec->zlib, GZIP_OR_ZLIB_HEADER) == Z_OK;
}

static struct codec *
codec_open(enum codec_kind kind, bool packs, struct diag *diag)
{
	struct codec *codec = allocate(diag, sizeof *codec);

	if (!codec)
		return NULL;
	codec->kind = kind;
	codec->packs = packs;
	if (start(codec))
		return codec;
	diag_fail_memory(diag);
	codec_close(codec);
	return NULL;
}

struct codec *
unpacker_open(enum codec_kind kind, struct diag *diag)
{
	return codec_open(kind, false, diag);
}

struct codec *
packer_open(enum codec_kind kind, struct diag *diag)
{
	return codec_open(kind, true, diag);
}

void
codec_close(struct codec *codec)
{
	if (!codec)
		return;
	if (codec->kind == CODEC_GZIP)
		(codec->packs ? deflateEnd : inflateEnd)(&codec->zlib);
	ZSTD_freeDCtx(codec->zstd_unpacker);
	ZSTD_freeCCtx(codec->zstd_packer);
	free(codec);
}

static int
step_zlib(z_stream *zlib, int (*step)(z_stream *, int), int flush, struct str *from, struct buf *to)
{
	uInt offered = (uInt)MIN(from->len, UINT32_MAX);

	zlib->next_in = (const Bytef *)from->ptr;
	zlib->avail_in = offered;
	zlib->next_out = (Bytef *)to->data + to->len;
	zlib->avail_out = (uInt)MIN(to->capacity - to->len, UINT32_MAX);

	int result = step(zlib, flush);
	*from = str_after(*from, offered - zlib->avail_in);
	buf_commit(to, (const char *)zlib->next_out);
	return result;
}

static const char *
unpack_gzip(struct codec *codec, struct str *packed, struct buf *to)
{
	/* Tapes and dd pad a file with zeros, which gzip passes over too. */
	while (codec->at_boundary && packed->len && !*packed->ptr)
		*packed = str_after(*packed, 1);
	if (codec->at_boundary && !packed->len)
		return NULL;

	int result = step_zlib(&codec->zlib, inflate, Z_NO_FLUSH, packed, to);
	codec->at_boundary = result == Z_STREAM_END;
	if (codec->at_boundary)
		result = inflateReset(&codec->zlib);
	if (result == Z_OK || result == Z_BUF_ERROR)
		return NULL;
	return codec->zlib.msg ? codec->zlib.msg : zError(result);
}

static const char *
unpack_zstd(struct codec *codec, struct str *packed, struct buf *to)
{
	if (codec->at_boundary && !packed->len)
		return NULL;

	/* A call that fails keeps none of its output, so each is offered little: about a block. */
	ZSTD_inBuffer in = {packed->ptr, MIN(packed->len, 4 * KIB), 0};
	ZSTD_outBuffer out = {to->data, to->capacity, to->len};
	size_t result = ZSTD_decompressStream(codec->zstd_unpacker, &out, &in);

	*packed = str_after(*packed, in.pos);
	to->len = out.pos;
	codec->at_boundary = result == 0;
	if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
		diag_fail_limit(to->diag, "zstd's window", (size_t)1 << LIMIT_ZSTD_WINDOW_BITS);
	else if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		diag_fail_memory(to->diag);
	return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

const char *
codec_unpack(struct codec *codec, struct str *packed, struct buf *to)
{
	const char *error;

	do
		error = (codec->kind == CODEC_GZIP ? unpack_gzip : unpack_zstd)(codec, packed, to);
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

/* Returns whether there is more to do. */
static bool
pack_step(struct codec *codec, struct str *plain, bool last, struct buf *to)
{
	if (codec->kind == CODEC_GZIP) {
		int result =
		    step_zlib(&codec->zlib, deflate, last ? Z_FINISH : Z_NO_FLUSH, plain, to);

		return last ? result != Z_STREAM_END : plain->len > 0;
	}

	ZSTD_inBuffer in = {plain->ptr, plain->len, 0};
	ZSTD_outBuffer out = {to->data, to->capacity, to->len};
	size_t left = ZSTD_compressStream2(
	    codec->zstd_packer, &out, &in, last ? ZSTD_e_end : ZSTD_e_continue);
	if (ZSTD_isError(left)) {
		diag_fail(to->diag, "cannot compress: %s", ZSTD_getErrorName(left));
		return false;
	}
	*plain = str_after(*plain, in.pos);
	to->len = out.pos;
	return last ? left > 0 : plain->len > 0;
}

void
codec_pack(struct codec *codec, struct str plain, bool last, struct buf *to)
{
	while (buf_room(to, STEP) && pack_step(codec, &plain, last, to))
		continue;
}
