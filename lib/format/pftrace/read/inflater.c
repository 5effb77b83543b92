#include "format/pftrace/read/inflater.h"

#include "base/limits.h"
#include "format/pftrace/numbers.h"

#define DEPTH 3

/* A small input needs no thread. */
#define LEAST_OFFSET (256 * KIB)

/* So that only one larger payload is held at a time. */
#define MOST_PACKED MIB
#define MOST_UNPACKED (6 * MIB)

struct inflate_job {
	struct queue_job job;
	enum codec_kind codec;
	uint64_t offset;
	struct buf packed, bytes;
	enum unpacked result;
};

static void
open_job(struct queue_job *base)
{
	struct inflate_job *job = (struct inflate_job *)base;

	job->packed = job->bytes = buf_new(&base->diag);
}

static void
work(struct queue_job *base)
{
	struct inflate_job *job = (struct inflate_job *)base;

	job->result = unpack_all(job->codec, buf_str(&job->packed), &job->bytes, MOST_UNPACKED);
}

static void
close_job(struct queue_job *base)
{
	struct inflate_job *job = (struct inflate_job *)base;

	BUFS_FREE(&job->packed, &job->bytes);
}

void
pf_inflater_open(struct pf_inflater *inflater, struct diag *diag)
{
	static const struct queue_steps steps = {
	    sizeof(struct inflate_job), open_job, work, .close = close_job};

	queue_open(&inflater->queue, &steps, NULL, DEPTH, diag);
	inflater->bytes = buf_new(diag);
}

void
pf_inflater_close(struct pf_inflater *inflater)
{
	queue_close(&inflater->queue);
	buf_free(&inflater->bytes);
}

static enum codec_kind
codec_of(const struct pf_packet *packet)
{
	return packet->kind == PACKET_ZSTD ? CODEC_ZSTD : CODEC_GZIP;
}

static struct pf_inflated
inflate_here(
    struct pf_inflater *inflater, enum codec_kind codec, struct str packed, uint64_t offset)
{
	enum unpacked result = unpack_all(codec, packed, &inflater->bytes, LIMIT_RECORD);

	return (struct pf_inflated){buf_str(&inflater->bytes), result, offset};
}

struct pf_inflated
pf_inflate(struct pf_inflater *inflater, const struct pf_packet *packet)
{
	return inflate_here(inflater, codec_of(packet), packet->payload, 0);
}

bool
pf_inflater_start(struct pf_inflater *inflater, const struct pf_packet *packet, uint64_t offset)
{
	struct inflate_job *job;

	if (queue_threads(inflater->bytes.diag) == 1 || offset < LEAST_OFFSET ||
	    packet->payload.len > MOST_PACKED || !(job = queue_next(&inflater->queue)))
		return false;
	job->codec = codec_of(packet);
	job->offset = offset;
	job->packed.len = 0;
	buf_add(&job->packed, packet->payload);
	queue_start(&inflater->queue);
	return true;
}

struct pf_inflated
pf_inflater_take(struct pf_inflater *inflater)
{
	struct inflate_job *job = queue_take(&inflater->queue);

	if (job->result != UNPACKED_TOO_BIG)
		return (struct pf_inflated){buf_str(&job->bytes), job->result, job->offset};
	buf_free(&job->bytes);
	return inflate_here(inflater, job->codec, buf_str(&job->packed), job->offset);
}
