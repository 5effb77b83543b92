#include "io/block_queue.h"

#include <stdlib.h>

#include "base/job.h"
#include "io/scratch.h"

struct block_file {
	struct job job;
	struct diag *run_diag;
	bool is_reading;

	/* The job's while it is pending. */
	struct scratch scratch;
	struct buf lengths; /* of size_t, one for each block */
	struct buf block; /* on its way to the file, or from it */
	size_t blocks_read;
	uint64_t offset; /* of the next to read */
	struct diag diag;
};

static void
write_block(struct job *job)
{
	struct block_file *file = OWNER_OF(job, struct block_file, job);

	BUF_PUSH(&file->lengths, file->block.len);
	scratch_append(&file->scratch, buf_str(&file->block), &file->diag);
	file->block.len = 0;
}

/* After the last block, it leaves none. */
static void
read_block(struct job *job)
{
	struct block_file *file = OWNER_OF(job, struct block_file, job);

	file->block.len = 0;
	if (file->blocks_read == BUF_COUNT(&file->lengths, size_t))
		return;

	size_t len = BUF_ITEMS(&file->lengths, size_t)[file->blocks_read++];
	char *to = buf_new_item(&file->block, len);
	if (to && scratch_read(&file->scratch, to, len, file->offset, &file->diag))
		file->offset += len;
}

/* False with the run failed. */
static bool
await(struct block_file *file)
{
	job_wait(file->run_diag, &file->job);
	diag_take_failure(file->run_diag, &file->diag);
	return !file->run_diag->stopped;
}

static void
start(struct block_file *file, void (*run)(struct job *job))
{
	file->job.run = run;
	job_start(file->run_diag, &file->job);
}

static struct block_file *
open_file(struct diag *diag)
{
	struct block_file *file = allocate(diag, sizeof *file);

	if (!file)
		return NULL;
	file->run_diag = diag;
	diag_mute(diag, &file->diag);
	file->lengths = file->block = buf_new(&file->diag);
	return file;
}

void
block_queue_free(struct block_queue *queue)
{
	struct block_file *file = queue->file;

	if (!file)
		return;
	job_wait(file->run_diag, &file->job);
	scratch_free(&file->scratch);
	buf_free(&file->lengths);
	buf_free(&file->block);
	free(file);
	queue->file = NULL;
}

void
block_queue_add(struct block_queue *queue, struct buf *block)
{
	if (block->len && (queue->file || (queue->file = open_file(block->diag))) &&
	    await(queue->file)) {
		buf_swap(block, &queue->file->block);
		start(queue->file, write_block);
	}
	block->len = 0;
}

bool
block_queue_next(struct block_queue *queue, struct buf *block)
{
	struct block_file *file = queue->file;

	block->len = 0;
	if (file && !file->is_reading && await(file)) {
		file->is_reading = true;
		start(file, read_block);
	}
	if (!file || !await(file) || !file->block.len)
		return false;
	buf_swap(block, &file->block);
	start(file, read_block);
	return true;
}
