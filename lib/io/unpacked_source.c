#include "io/unpacked_source.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "io/gzip.h"
#include "run/queue.h"

/* A block is as large as the reads that are asked for, within these. */
#define SMALLEST_BLOCK (256 * KIB)
#define LARGEST_BLOCK (2 * MIB)

/* The one job, which unpacks the next block while the last is read. */
struct unpacking {
	struct queue_job job;
	struct codec *codec;
	struct buf packed, block;
	struct str packed_left;
	bool has_more; /* the codec ran out of room, not of input */
	const char *damage;
};

struct unpacked_source {
	struct source source;
	struct source *origin;
	uint64_t origin_offset;
	struct position *position;
	struct buf given; /* the block that is being read */
	struct str unread;
	size_t block_size;
	bool is_filter; /* so its codec reads the origin */
	struct queue queue;
	struct unpacking *unpacking; /* the queue's */
	struct diag diag; /* the queue's, since a read may have none */
};

enum codec_kind
codec_of_start(struct str start)
{
	if (str_starts(start, STR("\x1f\x8b")))
		return CODEC_GZIP;
	if (str_starts(start, STR("\3757zX")) || str_starts(start, STR("\x04\x22\x4d\x18")) ||
	    str_starts(start, STR("\x02\x21\x4c\x18")) /* lz4's older form */ ||
	    (str_starts(start, STR("BZh")) && start.len > 3 && is_digit(start.ptr[3])))
		return CODEC_FILTER;

	uint32_t magic = start.len >= 4 ? load_u32(start.ptr) : 0;
	bool skippable_frame = (magic & ~15U) == 0x184d2a50;
	return magic == 0xfd2fb528 || skippable_frame ? CODEC_ZSTD : CODEC_NONE;
}

static void
unpack_block(struct queue_job *job)
{
	struct unpacking *self = (struct unpacking *)job;

	self->damage = codec_unpack(self->codec, &self->packed_left, &self->block);
	self->has_more = self->block.len == self->block.capacity;
}

static void
close_unpacking(struct queue_job *job)
{
	struct unpacking *self = (struct unpacking *)job;

	codec_close(self->codec);
	BUFS_FREE(&self->packed, &self->block);
}

/* With no diag it takes only what needs no wait. */
static void
read_packed(struct unpacked_source *self, struct diag *diag)
{
	struct unpacking *job = self->unpacking;
	struct buf *packed = &job->packed;

	packed->len = job->packed_left.len;
	memmove(packed->data, job->packed_left.ptr, packed->len);
	if (packed->len < self->block_size / 4 && buf_room(packed, self->block_size / 4)) {
		size_t got = self->origin->read(self->origin, packed->data + packed->len,
		    packed->capacity - packed->len, self->origin_offset, diag);

		self->origin_offset += got;
		packed->len += got;
	}
	job->packed_left = buf_str(packed);
}

/* Whether the job has something to unpack. */
static bool
fill_job(struct unpacked_source *self, struct diag *diag)
{
	struct unpacking *job = self->unpacking;

	if (job->damage || job->job.diag.stopped ||
	    (self->is_filter && !diag && !self->origin->seekable))
		return false;
	if (!self->is_filter)
		read_packed(self, job->packed_left.len || job->has_more ? NULL : diag);
	job->block.len = 0;
	return (job->packed_left.len || job->has_more) &&
	    (job->block.capacity >= self->block_size || buf_resize(&job->block, self->block_size));
}

static void
report_end(struct unpacked_source *self, uint64_t offset, struct diag *diag)
{
	const struct unpacking *job = self->unpacking;

	diag_take_failure(diag, &job->job.diag);
	if (!job->damage && unpacker_at_boundary(job->codec))
		return;
	self->position->unit = "byte";
	self->position->at = offset;
	diag_damage(diag, "input.bad_compression", "%s, at byte %" PRIu64 " of the compressed data",
	    job->damage ? job->damage : "the input is cut",
	    job->damage ? job->codec->position : self->origin_offset);
}

static size_t
read_unpacked(struct source *source, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	struct unpacked_source *self = (struct unpacked_source *)source;

	self->block_size = MAX(self->block_size, MIN(room, LARGEST_BLOCK));
	while (!self->unread.len) {
		if (!queue_take(&self->queue)) {
			if (!fill_job(self, diag)) {
				if (diag)
					report_end(self, offset, diag);
				return 0;
			}
			queue_run(&self->queue);
		}
		buf_swap(&self->given, &self->unpacking->block);
		self->unread = buf_str(&self->given);
	}
	/* Not for the first block, which may be all that a probe wants. */
	if (!queue_out(&self->queue) && offset >= SMALLEST_BLOCK &&
	    queue_threads(&self->diag) > 1 && fill_job(self, NULL))
		queue_start(&self->queue);

	size_t len = MIN(room, self->unread.len);
	memcpy(to, self->unread.ptr, len);
	self->unread = str_after(self->unread, len);
	return len;
}

static void
close_unpacked(struct source *source)
{
	struct unpacked_source *self = (struct unpacked_source *)source;

	queue_close(&self->queue);
	if (self->origin)
		self->origin->close(self->origin);
	buf_free(&self->given);
	free(self);
}

struct source *
unpacked_source_open(struct source *packed, struct str start, uint64_t offset,
    struct position *position, struct diag *diag)
{
	static const struct queue_steps steps = {
	    sizeof(struct unpacking), .work = unpack_block, .close = close_unpacking};
	struct unpacked_source *self = allocate(diag, sizeof *self);
	enum codec_kind kind = codec_of_start(start);

	if (!self)
		return NULL;
	diag_mute(diag, &self->diag);
	self->source = (struct source){read_unpacked, close_unpacked};
	self->origin_offset = offset;
	self->position = position;
	self->block_size = SMALLEST_BLOCK;
	queue_open(&self->queue, &steps, self, 1, &self->diag);

	struct unpacking *job = self->unpacking = queue_next(&self->queue);
	struct diag *own = job ? &job->job.diag : &self->diag;
	if (job) {
		job->packed = job->block = buf_new(own);
		job->has_more = self->is_filter = kind == CODEC_FILTER;
		buf_add(&job->packed, self->is_filter ? STR("") : start);
		job->packed_left = buf_str(&job->packed);
		job->codec = kind == CODEC_FILTER ? filter_open(packed, start, own)
		    : kind == CODEC_GZIP	  ? gzip_unpacker_open(own)
						  : unpacker_open(kind, own);
	}
	if (own->stopped) {
		diag_take_failure(diag, own);
		close_unpacked(&self->source);
		return NULL;
	}
	self->origin = packed;
	return &self->source;
}
