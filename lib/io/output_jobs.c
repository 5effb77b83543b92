#include "io/output_jobs.h"

#include <stdlib.h>

#include "io/gzip.h"
#include "run/job.h"

/* No writer keeps more than this many compressing. */
#define MOST_PACKERS 8

/* With a second block at hand, the writing thread goes on without waiting to be woken. */
#define PLAIN_BLOCKS 2

struct block {
	struct job job;
	struct output_jobs *owner;
	struct codec *packer;
	struct buf plain, packed;
	bool is_last, is_started;
	struct diag diag;
};

struct output_jobs {
	struct destination *to;
	struct diag *diag;
	enum codec_kind packing;
	uint32_t gzip_trailer[2]; /* the checksum and the size */
	bool jobs_write; /* or else the owner does */
	bool has_failed; /* the jobs' own: nothing is written after a block that was not */
	struct job_series series;
	size_t count, given;
	struct block blocks[];
};

static struct str
bytes_of(const struct block *block)
{
	return buf_str(block->packer ? &block->packed : &block->plain);
}

static void
run_block(struct job *job)
{
	struct block *block = (struct block *)job;
	struct output_jobs *jobs = block->owner;

	if (block->packer)
		codec_pack(block->packer, buf_str(&block->plain), block->is_last, &block->packed);
	if (jobs->jobs_write && !jobs->has_failed)
		jobs->has_failed = block->diag.stopped ||
		    !jobs->to->write(jobs->to, bytes_of(block), &block->diag);
}

/* Only gzip's blocks can be packed side by side. */
static size_t
count_blocks(enum codec_kind packing, unsigned threads)
{
	if (packing == CODEC_NONE)
		return PLAIN_BLOCKS;
	return packing == CODEC_GZIP && threads > 1 ? MIN(2 * threads, MOST_PACKERS) : 1;
}

struct output_jobs *
output_jobs_open(struct destination *to, enum codec_kind packing, struct diag *diag)
{
	size_t count = count_blocks(packing, job_threads(diag));
	struct output_jobs *jobs = allocate(diag, sizeof *jobs + count * sizeof(struct block));

	if (!jobs)
		return NULL;
	*jobs = (struct output_jobs){to, diag, packing,
	    .jobs_write = to->never_stalls && packing != CODEC_GZIP, .series.never_waits = true,
	    .count = count};
	for (struct block *block = jobs->blocks; block < jobs->blocks + count; block++) {
		diag_mute(diag, &block->diag);
		block->job = (struct job){run_block, packing == CODEC_NONE ? &jobs->series : NULL};
		block->owner = jobs;
		block->plain = block->packed = buf_new(&block->diag);
	}
	if (packing == CODEC_GZIP)
		buf_add(&jobs->blocks->packed, STR(GZIP_HEADER));
	return jobs;
}

static bool
finish_block(struct output_jobs *jobs, struct block *block)
{
	if (!block->is_started)
		return true;
	job_wait(jobs->diag, &block->job);
	if (block->is_last && jobs->packing == CODEC_GZIP)
		buf_add(&block->packed, STR_OF(jobs->gzip_trailer));
	diag_take_failure(jobs->diag, &block->diag);

	bool is_written = !block->diag.stopped &&
	    (jobs->jobs_write || jobs->to->write(jobs->to, bytes_of(block), jobs->diag));
	block->plain.len = block->packed.len = 0;
	block->is_started = false;
	return is_written;
}

bool
output_jobs_give(struct output_jobs *jobs, struct buf *bytes, bool last)
{
	struct block *block = &jobs->blocks[jobs->given++ % jobs->count];

	if (!finish_block(jobs, block))
		return false;
	if (jobs->packing != CODEC_NONE && !block->packer &&
	    !(block->packer = packer_open(jobs->packing, jobs->diag)))
		return false;
	if (jobs->packing == CODEC_GZIP) {
		jobs->gzip_trailer[0] = gzip_checksum(jobs->gzip_trailer[0], buf_str(bytes));
		jobs->gzip_trailer[1] += (uint32_t)bytes->len;
	}
	buf_swap(&block->plain, bytes);
	block->is_last = last;
	block->is_started = true;
	job_start(jobs->diag, &block->job);
	return true;
}

bool
output_jobs_finish(struct output_jobs *jobs)
{
	for (size_t i = 0; i < jobs->count; i++) {
		if (!finish_block(jobs, &jobs->blocks[(jobs->given + i) % jobs->count]))
			return false;
	}
	return true;
}

void
output_jobs_close(struct output_jobs *jobs)
{
	for (size_t i = 0; jobs && i < jobs->count; i++) {
		struct block *block = &jobs->blocks[i];

		job_wait(jobs->diag, &block->job);
		codec_close(block->packer);
		buf_free(&block->plain);
		buf_free(&block->packed);
	}
	free(jobs);
}
