#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/limits.h"
#include "io/codec.h"

struct zstd {
	struct codec codec;
	ZSTD_DCtx *unpacker;
	ZSTD_CCtx *packer;
	uint64_t consumed;
};

/* With 32 bits, zstd allows less than we do. */
static int
most_window_bits(void)
{
	return MIN(LIMIT_ZSTD_WINDOW_BITS, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
}

/*
 * A call that fails keeps none of its output. So input and room are never offered together: one
 * call decodes at most a block, and the next gives that out.
 */
static const char *
unpack(struct codec *codec, struct str *packed, struct buf *to)
{
	struct zstd *self = (struct zstd *)codec;
	ZSTD_inBuffer in = {packed->ptr, packed->len, 0};
	ZSTD_outBuffer out = {to->data, to->len, to->len};
	size_t result = 0;

	if (packed->len)
		result = ZSTD_decompressStream(self->unpacker, &out, &in);
	else if (codec->at_boundary)
		return NULL;
	*packed = str_after(*packed, in.pos);
	self->consumed += in.pos;
	if (!ZSTD_isError(result) && (result || !in.size)) {
		out.size = to->capacity;
		in.size = in.pos;
		result = ZSTD_decompressStream(self->unpacker, &out, &in);
	}
	codec->at_boundary = result == 0;
	if (codec->at_boundary || out.pos > to->len)
		codec->position = self->consumed;
	to->len = out.pos;
	if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
		diag_fail_limit(to->diag, "zstd's window", (size_t)1 << most_window_bits());
	else if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		diag_fail_memory(to->diag);
	return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

size_t
zstd_unpack_frame(struct codec *codec, struct str packed, struct buf *to, size_t limit)
{
	size_t packed_size = ZSTD_findFrameCompressedSize(packed.ptr, packed.len);
	unsigned long long size = ZSTD_getFrameContentSize(packed.ptr, packed.len);

	to->len = 0;
	if (ZSTD_isError(packed_size) || size > limit || !buf_room(to, (size_t)size) ||
	    ZSTD_decompressDCtx(((struct zstd *)codec)->unpacker, to->data, (size_t)size,
		packed.ptr, packed_size) != size)
		return 0;
	to->len = (size_t)size;
	return packed_size;
}

void
zstd_set_level(struct codec *codec, int level)
{
	ZSTD_CCtx_setParameter(((struct zstd *)codec)->packer, ZSTD_c_compressionLevel, level);
}

static void
pack(struct codec *codec, struct str plain, bool last, struct buf *to)
{
	size_t room = ZSTD_compressBound(plain.len);
	char *frame = buf_room(to, room);

	(void)last;
	if (!frame)
		return;

	size_t len =
	    ZSTD_compress2(((struct zstd *)codec)->packer, frame, room, plain.ptr, plain.len);
	if (ZSTD_isError(len))
		diag_fail(to->diag, "cannot compress: %s", ZSTD_getErrorName(len));
	else
		to->len += len;
}

static void
close_zstd(struct codec *codec)
{
	ZSTD_freeDCtx(((struct zstd *)codec)->unpacker);
	ZSTD_freeCCtx(((struct zstd *)codec)->packer);
	free(codec);
}

struct codec *
zstd_open(bool packs, struct diag *diag)
{
	struct zstd *self = allocate(diag, sizeof *self);

	if (!self)
		return NULL;
	self->codec = (struct codec){unpack, pack, close_zstd};
	if (packs && (self->packer = ZSTD_createCCtx())) {
		ZSTD_CCtx_setParameter(self->packer, ZSTD_c_checksumFlag, 1);
		return &self->codec;
	}
	if (!packs && (self->unpacker = ZSTD_createDCtx())) {
		ZSTD_DCtx_setParameter(self->unpacker, ZSTD_d_windowLogMax, most_window_bits());
		return &self->codec;
	}
	diag_fail_memory(diag);
	free(self);
	return NULL;
}
