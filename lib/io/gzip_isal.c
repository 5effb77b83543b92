#include "io/gzip.h"

#ifndef WITHOUT_ISAL
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "base/limits.h"

#define LEVEL 2
#define STORED_BLOCK_OF_ONE "\0\1\0\xfe\xff"

struct unpacker {
	struct codec codec;
	struct inflate_state state;
	struct isal_gzip_header header;
	const char *damage;
};

struct packer {
	struct codec codec;
	struct isal_zstream stream;
	_Alignas(max_align_t) uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
};

/* ISA-L only reads its input, but does not declare so. */
static uint8_t *
input_of(struct str bytes)
{
	union {
		const char *given;
		uint8_t *wanted;
	} pointer = {bytes.ptr};

	return pointer.wanted;
}

static void
close_isal(struct codec *codec)
{
	free(codec);
}

static void
expect_stream(struct unpacker *self)
{
	isal_inflate_init(&self->state);
	isal_gzip_header_init(&self->header);
	self->state.crc_flag = ISAL_GZIP;
}

/* Left to isal_inflate(), a header that comes in two reads would lose its flags between them. */
static const char *
inflate_some(struct unpacker *self)
{
	struct inflate_state *state = &self->state;
	int result = state->wrapper_flag ? 0 : isal_read_gzip_header(state, &self->header);

	if (result)
		return result < 0 ? GZIP_BAD_HEADER : NULL;
	result = isal_inflate(state);
	if (result >= 0)
		return NULL;
	return result == ISAL_INCORRECT_CHECKSUM ? GZIP_BAD_CHECKSUM : GZIP_BAD_DATA;
}

/* ISA-L reports damage at once, though it may still hold sound bytes that had no room. */
static const char *
drain(struct unpacker *self, struct buf *to)
{
	struct inflate_state *state = &self->state;
	size_t held = (size_t)MAX(state->tmp_out_valid - state->tmp_out_processed, 0);
	size_t len = MIN(held, to->capacity - to->len);

	buf_commit(to,
	    put_bytes(to->data + to->len, state->tmp_out_buffer + state->tmp_out_processed, len));
	state->tmp_out_processed += (int32_t)len;
	return len < held ? NULL : self->damage;
}

static const char *
unpack(struct codec *codec, struct str *packed, struct buf *to)
{
	struct unpacker *self = (struct unpacker *)codec;
	struct inflate_state *state = &self->state;

	if (self->damage)
		return drain(self, to);
	if (!gzip_has_work(codec, packed))
		return NULL;

	uint32_t offered = (uint32_t)MIN(packed->len, INT32_MAX);
	state->next_in = input_of(*packed);
	state->avail_in = offered;
	state->next_out = (uint8_t *)to->data + to->len;
	state->avail_out = (uint32_t)MIN(to->capacity - to->len, INT32_MAX);

	self->damage = inflate_some(self);
	codec->position += offered - state->avail_in;
	if (self->damage && state->read_in_length > 0)
		codec->position -= (uint64_t)state->read_in_length / 8;
	*packed = str_after(*packed, offered - state->avail_in);
	buf_commit(to, (const char *)state->next_out);
	codec->at_boundary = !self->damage && state->block_state == ISAL_BLOCK_FINISH;
	if (codec->at_boundary)
		expect_stream(self);
	return self->damage ? drain(self, to) : NULL;
}

struct codec *
gzip_unpacker_open(struct diag *diag)
{
	struct unpacker *self = allocate(diag, sizeof *self);

	if (!self)
		return NULL;
	self->codec = (struct codec){unpack, NULL, close_isal};
	expect_stream(self);
	return &self->codec;
}

/*
 * A stream of ISA-L 2.30 that has no history hashes its own address in place of its third byte, so
 * that its output now and then differs from run to run. Here the first byte is its history.
 */
static void
store_first_byte(struct isal_zstream *stream, struct str *plain, struct buf *to)
{
	struct str first = {plain->ptr, 1};

	buf_add(to, STR(STORED_BLOCK_OF_ONE));
	buf_add(to, first);
	isal_deflate_set_dict(stream, input_of(first), 1);
	*plain = str_after(*plain, 1);
}

static void
pack(struct codec *codec, struct str plain, bool last, struct buf *to)
{
	struct packer *self = (struct packer *)codec;
	struct isal_zstream *stream = &self->stream;
	size_t room = plain.len + KIB;

	isal_deflate_init(stream);
	stream->level = LEVEL;
	stream->level_buf = self->tables;
	stream->level_buf_size = sizeof self->tables;
	stream->flush = FULL_FLUSH;
	stream->end_of_stream = last;
	if (plain.len)
		store_first_byte(stream, &plain, to);
	stream->next_in = input_of(plain);
	stream->avail_in = (uint32_t)plain.len;
	stream->avail_out = 0;
	while (!stream->avail_out && (stream->next_out = (uint8_t *)buf_room(to, room))) {
		stream->avail_out = (uint32_t)room;
		if (isal_deflate(stream) != COMP_OK)
			diag_fail(to->diag, "cannot compress");
		buf_commit(to, (const char *)stream->next_out);
	}
}

struct codec *
gzip_packer_open(struct diag *diag)
{
	struct packer *self = allocate(diag, sizeof *self);

	if (!self)
		return NULL;
	self->codec = (struct codec){NULL, pack, close_isal};
	return &self->codec;
}

uint32_t
gzip_checksum(uint32_t before, struct str bytes)
{
	return crc32_gzip_refl(before, input_of(bytes), bytes.len);
}
#endif
