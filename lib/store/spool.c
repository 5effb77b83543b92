#include "store/spool.h"

#include <stdlib.h>

#include "run/queue.h"
#include "store/scratch.h"

/* The larger is worth a job, and small enough to stay in the processor's cache. */
#define LEAST_BLOCK (32 * KIB)
#define MOST_BLOCK (256 * KIB)

/* One is filled, one is the job's, and one is read. */
#define BLOCKS 3

/* The kernel writes whole pages more quickly. */
#define PAGE (4 * KIB)

/*
 * The bytes lie in several files, so that each can be given back as soon as it has been read. A
 * file grows to a quarter of those before it, which keeps them few.
 */
#define LEAST_FILE_SIZE (8 * MIB)

struct spool_job {
	struct queue_job job;
	struct buf block; /* on its way to a file, or from one */
	struct buf files; /* of struct scratch */
	uint64_t size; /* of them all */
	size_t read_size; /* 0 while it writes */
	size_t files_read;
	uint64_t offset; /* of the next block to read, in its file */
};

static void
write_block(struct spool_job *job)
{
	size_t count = BUF_COUNT(&job->files, struct scratch);

	if (!count ||
	    scratch_size(BUF_LAST(&job->files, struct scratch)) >=
		MAX(LEAST_FILE_SIZE, job->size / 5))
		count++;

	struct scratch *file = BUF_SLOT(&job->files, struct scratch, count - 1);
	if (file && scratch_append(file, buf_str(&job->block), &job->job.diag))
		job->size += job->block.len;
	job->block.len = 0;
}

/* After the last block, it leaves none. */
static void
read_block(struct spool_job *job)
{
	job->block.len = 0;
	if (job->files_read == BUF_COUNT(&job->files, struct scratch))
		return;

	struct scratch *file = &BUF_ITEMS(&job->files, struct scratch)[job->files_read];
	size_t len = (size_t)MIN(job->read_size, scratch_size(file) - job->offset);
	char *to = buf_new_item(&job->block, len);
	if (to && scratch_read(file, to, len, job->offset, &job->job.diag))
		job->offset += len;
	if (job->offset == scratch_size(file)) {
		scratch_free(file);
		job->files_read++;
		job->offset = 0;
	}
}

static void
open_job(struct queue_job *base)
{
	struct spool_job *job = (struct spool_job *)base;

	job->block = job->files = buf_new(&base->diag);
}

static void
work(struct queue_job *base)
{
	struct spool_job *job = (struct spool_job *)base;

	(job->read_size ? read_block : write_block)(job);
}

static void
close_job(struct queue_job *base)
{
	struct spool_job *job = (struct spool_job *)base;

	BUF_EACH (struct scratch, scratch, &job->files)
		scratch_free(scratch);
	BUFS_FREE(&job->files, &job->block);
}

static const struct queue_steps steps = {
    sizeof(struct spool_job), open_job, work, .close = close_job};

struct spool
spool_new(struct diag *diag)
{
	return (struct spool){.last = buf_new(diag),
	    .claim = claim_new(SHARE_SMALL, diag),
	    .block = buf_new(diag),
	    .joined = buf_new(diag)};
}

void
spool_free(struct spool *spool)
{
	if (spool->jobs)
		queue_close(spool->jobs);
	free(spool->jobs);
	BUFS_FREE(&spool->last, &spool->block, &spool->joined);
	claim_free(&spool->claim);
	*spool = (struct spool){spool->last, 0, spool->claim, .block = spool->block, spool->joined};
}

static size_t
block_size(const struct spool *spool)
{
	return MAX(LEAST_BLOCK, MIN(MOST_BLOCK, claim_most(&spool->claim) / 4));
}

/* Hands the whole pages of `last` to the job. False with the run failed. */
static bool
spill(struct spool *spool)
{
	struct buf *last = &spool->last;
	bool is_first = !spool->jobs;

	spool->limit = 0;
	if (is_first) {
		if (!(spool->jobs = allocate(last->diag, sizeof *spool->jobs)))
			return false;
		queue_open(spool->jobs, &steps, NULL, 1, last->diag);
		spool->claim.budget->has_full_spool = true;
	}

	struct spool_job *job = queue_next(spool->jobs);
	if (!job)
		return false;

	size_t len = last->len / PAGE * PAGE;
	buf_swap(last, &job->block);
	buf_add(last, str_after(buf_str(&job->block), len));
	job->block.len = len;
	spool->spilled += len;
	queue_start(spool->jobs);

	/* The first is far larger than a block. */
	if (is_first && queue_take(spool->jobs))
		buf_free(&job->block);
	return !last->diag->stopped;
}

bool
spool_make_room(struct spool *spool, size_t most)
{
	struct buf *last = &spool->last;
	size_t needed = last->len + most + 1;
	bool may_grow =
	    !spool->jobs && (needed < MOST_BLOCK || !spool->claim.budget->has_full_spool);
	size_t limit = may_grow ? claim_resize(&spool->claim, last->len, needed + needed / 2) : 0;

	/* Addresses are reserved well ahead, to avoid copying. */
	size_t ample = limit > LEAST_BLOCK ? MIN(claim_most(&spool->claim), 64 * limit) : 0;

	if (needed > limit) {
		if (last->len >= PAGE && !spill(spool))
			return false;
		ample = limit = MAX(block_size(spool), last->len + most + 1);
		claim_resize(&spool->claim, BLOCKS * limit, 0);
	}
	if (limit > last->capacity && !buf_resize(last, MAX(ample, limit)))
		return false;
	spool->limit = limit;
	return true;
}

/* Makes `unread` the next block. False at the end, or with the run failed. */
static bool
fetch_block(struct spool *spool)
{
	struct spool_job *job = spool->jobs ? queue_next(spool->jobs) : NULL;

	if (job && !job->read_size) {
		job->read_size = block_size(spool) / PAGE * PAGE;
		queue_start(spool->jobs);
		job = queue_next(spool->jobs);
	}
	spool->block.len = 0;
	if (job && job->block.len) {
		buf_swap(&spool->block, &job->block);
		queue_start(spool->jobs);
	} else {
		buf_swap(&spool->block, &spool->last);
	}
	spool->unread = buf_str(&spool->block);
	return spool->unread.len && !spool->last.diag->stopped;
}

const void *
spool_take_joined(struct spool *spool, size_t len)
{
	struct buf *joined = &spool->joined;

	joined->len = 0;
	if (!buf_room(joined, len) || joined->diag->stopped)
		return NULL;
	while (joined->len < len) {
		if (!spool->unread.len && !fetch_block(spool))
			return NULL;

		size_t part = MIN(len - joined->len, spool->unread.len);
		buf_add(joined, (struct str){spool->unread.ptr, part});
		spool->unread = str_after(spool->unread, part);
	}
	return joined->data;
}

void
spool_settle(struct spool *spool)
{
	if (spool->jobs)
		queue_drain(spool->jobs);
}

size_t
spool_read_at(struct spool *spool, uint64_t offset, char *to, size_t len, struct diag *diag)
{
	const struct spool_job *job = spool->jobs ? queue_next(spool->jobs) : NULL;
	size_t done = 0;

	if (spool->jobs && !job)
		return 0;
	for (size_t i = 0; job && i < BUF_COUNT(&job->files, struct scratch); i++) {
		const struct scratch *file = &BUF_ITEMS(&job->files, struct scratch)[i];
		uint64_t passed = MIN(offset, scratch_size(file));
		size_t part = (size_t)MIN(len - done, scratch_size(file) - passed);

		if (!scratch_read(file, to + done, part, passed, diag))
			return 0;
		done += part;
		offset -= passed;
	}
	if (offset >= spool->last.len)
		return done;

	size_t part = MIN(len - done, spool->last.len - (size_t)offset);
	memcpy(to + done, spool->last.data + offset, part);
	return done + part;
}
