#include "store/block_queue.h"

#include <stdlib.h>

#include "base/limits.h"
#include "io/scratch.h"
#include "run/job.h"

/*
 * The blocks lie in several files, so that each can be given back as soon as it has been read. A
 * file grows to a quarter of those before it, which keeps them few.
 */
#define LEAST_FILE_SIZE (8 * MIB)

/* Blocks are padded to whole pages, since the kernel writes aligned pieces more quickly. */
#define PAGE (4 * KIB)

struct block_files {
	struct job job;
	struct diag *run_diag;
	bool is_reading;

	/* The job's while it is pending. */
	struct buf files; /* of struct scratch */
	struct buf lengths; /* of size_t, one for each block */
	uint64_t size; /* of all files but the last */
	struct buf block; /* on its way to a file, or from one */
	size_t files_read, blocks_read;
	uint64_t offset; /* of the next block to read, in its file */
	struct diag diag;
};

static size_t
padding_after(size_t len)
{
	return (PAGE - len % PAGE) % PAGE;
}

static void
write_block(struct job *job)
{
	struct block_files *all = OWNER_OF(job, struct block_files, job);
	size_t count = BUF_COUNT(&all->files, struct scratch);
	uint64_t last_size = count ? scratch_size(BUF_LAST(&all->files, struct scratch)) : 0;

	if (!count || last_size >= MAX(LEAST_FILE_SIZE, all->size / 4)) {
		all->size += last_size;
		count++;
	}

	struct scratch *file = BUF_SLOT(&all->files, struct scratch, count - 1);
	size_t len = all->block.len;
	char *padding = buf_new_item(&all->block, padding_after(len));
	if (file && padding) {
		memset(padding, 0, padding_after(len));
		if (scratch_append(file, buf_str(&all->block), &all->diag))
			BUF_PUSH(&all->lengths, len);
	}
	all->block.len = 0;
}

/* After the last block, it leaves none. */
static void
read_block(struct job *job)
{
	struct block_files *all = OWNER_OF(job, struct block_files, job);

	all->block.len = 0;
	if (all->blocks_read == BUF_COUNT(&all->lengths, size_t))
		return;

	struct scratch *file = &BUF_ITEMS(&all->files, struct scratch)[all->files_read];
	size_t len = BUF_ITEMS(&all->lengths, size_t)[all->blocks_read++];
	char *to = buf_new_item(&all->block, len);
	if (!to || !scratch_read(file, to, len, all->offset, &all->diag))
		return;
	all->offset += len + padding_after(len);
	if (all->offset == scratch_size(file)) {
		scratch_free(file);
		all->files_read++;
		all->offset = 0;
	}
}

/* False with the run failed. */
static bool
await(struct block_files *all)
{
	job_wait(all->run_diag, &all->job);
	diag_take_failure(all->run_diag, &all->diag);
	return !all->run_diag->stopped;
}

static void
start(struct block_files *all, void (*run)(struct job *job))
{
	all->job.run = run;
	job_start(all->run_diag, &all->job);
}

static struct block_files *
open_files(struct diag *diag)
{
	struct block_files *all = allocate(diag, sizeof *all);

	if (!all)
		return NULL;
	all->run_diag = diag;
	diag_mute(diag, &all->diag);
	all->files = all->lengths = all->block = buf_new(&all->diag);
	return all;
}

void
block_queue_free(struct block_queue *queue)
{
	struct block_files *all = queue->files;

	if (!all)
		return;
	job_wait(all->run_diag, &all->job);
	for (size_t i = 0; i < BUF_COUNT(&all->files, struct scratch); i++)
		scratch_free(&BUF_ITEMS(&all->files, struct scratch)[i]);
	buf_free(&all->files);
	buf_free(&all->lengths);
	buf_free(&all->block);
	free(all);
	queue->files = NULL;
}

void
block_queue_add(struct block_queue *queue, struct buf *block)
{
	if (block->len && (queue->files || (queue->files = open_files(block->diag))) &&
	    await(queue->files)) {
		buf_swap(block, &queue->files->block);
		start(queue->files, write_block);
	}
	block->len = 0;
}

bool
block_queue_next(struct block_queue *queue, struct buf *block)
{
	struct block_files *all = queue->files;

	block->len = 0;
	if (all && !all->is_reading && await(all)) {
		all->is_reading = true;
		start(all, read_block);
	}
	if (!all || !await(all) || !all->block.len)
		return false;
	buf_swap(block, &all->block);
	start(all, read_block);
	return true;
}
