#include "io/unpacked_source.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "io/gzip.h"
#include "run/job.h"

/* A block is as large as the reads that are asked for, within these. */
#define SMALLEST_BLOCK (256 * KIB)
#define LARGEST_BLOCK (2 * MIB)

struct unpacked_source {
	struct source source;
	struct source *origin;
	uint64_t origin_offset;
	struct position *position;
	struct buf given; /* the block that is being read */
	struct str unread;
	size_t block_size;
	bool is_started;

	/* These are the job's while it is started. */
	struct job job;
	struct codec *codec;
	struct buf packed, block;
	struct str packed_left;
	bool has_more; /* the codec ran out of room, not of input */
	const char *damage;
	struct diag diag;
};

enum codec_kind
codec_of_start(struct str start)
{
	if (str_starts(start, STR("\x1f\x8b")))
		return CODEC_GZIP;

	uint32_t magic = start.len >= 4 ? load_u32(start.ptr) : 0;
	bool skippable_frame = (magic & ~15U) == 0x184d2a50;
	return magic == 0xfd2fb528 || skippable_frame ? CODEC_ZSTD : CODEC_NONE;
}

static void
unpack_block(struct job *job)
{
	struct unpacked_source *self = OWNER_OF(job, struct unpacked_source, job);

	self->block.len = 0;
	self->damage = codec_unpack(self->codec, &self->packed_left, &self->block);
	self->has_more = self->block.len == self->block.capacity;
}

/* With no diag it takes only what needs no wait. */
static void
read_packed(struct unpacked_source *self, struct diag *diag)
{
	struct buf *packed = &self->packed;

	packed->len = self->packed_left.len;
	memmove(packed->data, self->packed_left.ptr, packed->len);
	if (packed->len < self->block_size / 4 && buf_room(packed, self->block_size / 4)) {
		size_t got = self->origin->read(self->origin, packed->data + packed->len,
		    packed->capacity - packed->len, self->origin_offset, diag);

		self->origin_offset += got;
		packed->len += got;
	}
	self->packed_left = buf_str(packed);
}

static bool
start_block(struct unpacked_source *self, struct diag *diag)
{
	if (self->damage || self->diag.stopped)
		return false;
	read_packed(self, self->packed_left.len || self->has_more ? NULL : diag);
	if (!self->packed_left.len && !self->has_more)
		return false;
	self->block.len = 0;
	if (self->block.capacity < self->block_size && !buf_resize(&self->block, self->block_size))
		return false;
	self->is_started = true;
	job_start(&self->diag, &self->job);
	return true;
}

static void
report_end(struct unpacked_source *self, uint64_t offset, struct diag *diag)
{
	diag_take_failure(diag, &self->diag);
	if (!self->damage && unpacker_at_boundary(self->codec))
		return;
	self->position->unit = "byte";
	self->position->at = offset;
	diag_damage(diag, "input.bad_compression", "%s, at byte %" PRIu64 " of the compressed data",
	    self->damage ? self->damage : "the input is cut",
	    self->damage ? self->codec->position : self->origin_offset);
}

static size_t
read_unpacked(struct source *source, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	struct unpacked_source *self = (struct unpacked_source *)source;

	self->block_size = MAX(self->block_size, MIN(room, LARGEST_BLOCK));
	while (!self->unread.len) {
		if (!self->is_started && !start_block(self, diag)) {
			if (diag)
				report_end(self, offset, diag);
			return 0;
		}
		job_wait(&self->diag, &self->job);
		self->is_started = false;
		buf_swap(&self->given, &self->block);
		self->unread = buf_str(&self->given);
	}
	/* Not for the first block, which may be all that a probe wants. */
	if (!self->is_started && offset >= SMALLEST_BLOCK && job_threads(&self->diag) > 1)
		start_block(self, NULL);

	size_t len = MIN(room, self->unread.len);
	memcpy(to, self->unread.ptr, len);
	self->unread = str_after(self->unread, len);
	return len;
}

static void
close_unpacked(struct source *source)
{
	struct unpacked_source *self = (struct unpacked_source *)source;

	job_wait(&self->diag, &self->job);
	if (self->origin)
		self->origin->close(self->origin);
	codec_close(self->codec);
	buf_free(&self->given);
	buf_free(&self->packed);
	buf_free(&self->block);
	free(self);
}

struct source *
unpacked_source_open(
    struct source *packed, struct str start, struct position *position, struct diag *diag)
{
	struct unpacked_source *self = allocate(diag, sizeof *self);

	if (!self)
		return NULL;
	diag_mute(diag, &self->diag);
	self->source = (struct source){read_unpacked, close_unpacked};
	self->origin_offset = start.len;
	self->position = position;
	self->block_size = SMALLEST_BLOCK;
	self->job.run = unpack_block;
	self->given = self->packed = self->block = buf_new(&self->diag);
	buf_add(&self->packed, start);
	self->packed_left = buf_str(&self->packed);
	self->codec = codec_of_start(start) == CODEC_GZIP ? gzip_unpacker_open(&self->diag)
							  : unpacker_open(CODEC_ZSTD, &self->diag);
	if (self->diag.stopped) {
		diag_take_failure(diag, &self->diag);
		close_unpacked(&self->source);
		return NULL;
	}
	self->origin = packed;
	return &self->source;
}
