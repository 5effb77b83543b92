#include "io/output.h"

#include <stdlib.h>

#include "io/gzip.h"
#include "run/queue.h"

/* No writer keeps more than this many compressing. */
#define MOST_PACKERS 8

/* At this size zstd's frames come to within a few percent of one stream, and often to less. */
#define ZSTD_FRAME (4 * OUTPUT_CHUNK)

/* With a second chunk at hand, the writing thread goes on without waiting to be woken. */
#define PLAIN_CHUNKS 2

struct chunk {
	struct queue_job job;
	struct codec *packer;
	struct buf plain, packed;
	bool is_last;
};

/* Chunks are compressed side by side, and written in order. */
struct output_queue {
	struct queue queue;
	struct destination *to; /* NULL after a chunk that was not written */
	enum codec_kind packing;
	uint32_t gzip_trailer[2]; /* the checksum and the size */
};

static void
open_chunk(struct queue_job *job)
{
	struct chunk *chunk = (struct chunk *)job;
	const struct output_queue *all = job->owner;

	chunk->plain = chunk->packed = buf_new(&job->diag);
	if (all->packing != CODEC_NONE)
		chunk->packer = packer_open(all->packing, &job->diag);
	if (all->packing == CODEC_GZIP && !all->queue.started)
		buf_add(&chunk->packed, STR(GZIP_HEADER));
}

static void
pack_chunk(struct queue_job *job)
{
	struct chunk *chunk = (struct chunk *)job;

	codec_pack(chunk->packer, buf_str(&chunk->plain), chunk->is_last, &chunk->packed);
}

static void
write_chunk(struct queue_job *job)
{
	struct chunk *chunk = (struct chunk *)job;
	struct output_queue *all = job->owner;

	if (all->packing == CODEC_GZIP) {
		all->gzip_trailer[0] = gzip_checksum(all->gzip_trailer[0], buf_str(&chunk->plain));
		all->gzip_trailer[1] += (uint32_t)chunk->plain.len;
		if (chunk->is_last)
			buf_add(&chunk->packed, STR_OF(all->gzip_trailer));
	}

	struct str bytes = buf_str(chunk->packer ? &chunk->packed : &chunk->plain);
	if (job->diag.stopped || (all->to && !all->to->write(all->to, bytes, &job->diag)))
		all->to = NULL;
	chunk->plain.len = chunk->packed.len = 0;
}

static void
close_chunk(struct queue_job *job)
{
	struct chunk *chunk = (struct chunk *)job;

	codec_close(chunk->packer);
	BUFS_FREE(&chunk->plain, &chunk->packed);
}

struct output
output_new(struct destination *to, enum codec_kind packing, struct diag *diag)
{
	return (struct output){.buf = buf_new(diag), .diag = diag, .to = to, .packing = packing};
}

/* NULL once writing has failed. */
static struct chunk *
next_chunk(struct output *out)
{
	static const struct queue_steps plain = {
	    sizeof(struct chunk), open_chunk, NULL, write_chunk, close_chunk};
	static const struct queue_steps packed = {
	    sizeof(struct chunk), open_chunk, pack_chunk, write_chunk, close_chunk};
	unsigned threads = queue_threads(out->diag);
	size_t packers = MIN(2 * threads - 1, MOST_PACKERS);

	if (!out->queue && (out->queue = allocate(out->diag, sizeof *out->queue))) {
		*out->queue = (struct output_queue){.to = out->to, .packing = out->packing};
		queue_open(&out->queue->queue, out->packing == CODEC_NONE ? &plain : &packed,
		    out->queue, out->packing == CODEC_NONE ? PLAIN_CHUNKS : packers, out->diag);
	}

	struct chunk *chunk = out->queue ? queue_next(&out->queue->queue) : NULL;
	if (!chunk)
		out->to = NULL;
	return chunk;
}

static void
await_chunks(struct output *out)
{
	if (!out->queue)
		return;
	queue_drain(&out->queue->queue);
	if (!out->queue->to)
		out->to = NULL;
}

/* It needs no memory, so a run that has none left still ends its output. */
static void
write_at_once(struct output *out, struct str bytes)
{
	await_chunks(out);
	if (out->to && !out->to->write(out->to, bytes, out->diag))
		out->to = NULL;
}

enum sending { SEND_ASIDE, SEND_HERE, SEND_LAST };

/* Sends `len` bytes of the buffer from `at` on, and returns where the rest then starts. */
static size_t
send(struct output *out, size_t at, size_t len, enum sending how)
{
	struct str bytes = {at ? out->buf.data + at : out->buf.data, len};
	struct chunk *chunk;

	out->flushed += len;
	if (!out->to)
		return at + len;
	if (out->packing == CODEC_NONE &&
	    (how != SEND_ASIDE || !out->to->takes_any_thread || queue_threads(out->diag) == 1)) {
		write_at_once(out, bytes);
	} else if ((chunk = next_chunk(out))) {
		bool is_zstd = out->packing == CODEC_ZSTD;
		bool is_most = !is_zstd && !at && out->buf.len - len < len;

		/* Of the bytes that go and those that stay, the fewer are copied. */
		buf_add(&chunk->plain, is_most ? str_after(buf_str(&out->buf), len) : bytes);
		if (is_most) {
			buf_swap(&chunk->plain, &out->buf);
			chunk->plain.len = len;
		}
		chunk->is_last = how == SEND_LAST;
		if (how == SEND_LAST)
			queue_run(&out->queue->queue);
		else if (!is_zstd || out->flushed % ZSTD_FRAME == 0)
			queue_start(&out->queue->queue);
		return is_most ? 0 : at + len;
	}
	return at + len;
}

/*
 * Chunks are cut at fixed places. Compressed bytes depend on those, and the kernel takes a fifth
 * less time to write a file in aligned pieces.
 */
static void
send_chunks(struct output *out, enum sending how)
{
	size_t at = 0;

	for (size_t len; out->buf.len - at >= (len = OUTPUT_CHUNK - out->flushed % OUTPUT_CHUNK);)
		at = send(out, at, len, how);
	if (at) {
		out->buf.len -= at;
		memmove(out->buf.data, out->buf.data + at, out->buf.len);
	}
}

void
output_pass(struct output *out)
{
	send_chunks(out, SEND_ASIDE);
}

void
output_add(struct output *out, struct str bytes)
{
	while (bytes.len) {
		size_t len = MIN(bytes.len, OUTPUT_CHUNK - output_size(out) % OUTPUT_CHUNK);

		buf_add(&out->buf, (struct str){bytes.ptr, len});
		bytes = str_after(bytes, len);
		send_chunks(out, SEND_HERE);
	}
}

static void
send_rest(struct output *out)
{
	send(out, 0, out->buf.len, SEND_LAST);
	out->buf.len = 0;
}

void
output_flush(struct output *out)
{
	if (out->packing == CODEC_NONE)
		send_rest(out);
}

void
output_close(struct output *out)
{
	output_pass(out);
	send_rest(out);
	await_chunks(out);
	if (out->queue)
		queue_close(&out->queue->queue);
	free(out->queue);
	buf_free(&out->buf);
	out->queue = NULL;
	out->to = NULL;
}
