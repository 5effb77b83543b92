#include "io/tape.h"

#include <unistd.h>

#include "io/spool.h"

#define BLOCK_RECORDS 4096

struct tape
tape_new(size_t size, struct diag *diag)
{
	return (struct tape){
	    .size = size, .fd = -1, .recent = buf_new(diag), .block = buf_new(diag)};
}

void
tape_free(struct tape *tape)
{
	if (tape->fd >= 0)
		close(tape->fd);
	buf_free(&tape->recent);
	buf_free(&tape->block);
	*tape = tape_new(tape->size, tape->recent.diag);
}

static void
write_at(struct tape *tape, uint64_t index, struct str records)
{
	struct diag *diag = tape->recent.diag;

	if (diag->stopped || (tape->fd < 0 && (tape->fd = spool_open(diag)) < 0))
		return;
	if (lseek(tape->fd, (off_t)(index * tape->size), SEEK_SET) < 0 ||
	    !spool_write(tape->fd, records, diag))
		diag_fail_errno(diag, "cannot write a scratch file");
}

void
tape_spill(struct tape *tape)
{
	write_at(tape, tape->spilled, buf_str(&tape->recent));
	tape->spilled = tape->count;
	tape->recent.len = 0;
}

void
tape_set(struct tape *tape, uint64_t index, const void *record)
{
	if (index < tape->spilled)
		write_at(tape, index, (struct str){record, tape->size});
	else if (index < tape->count)
		memcpy(
		    tape->recent.data + (index - tape->spilled) * tape->size, record, tape->size);
}

void
tape_shorten(struct tape *tape, uint64_t count)
{
	tape->count = MIN(tape->count, count);
	tape->spilled = MIN(tape->spilled, count);
	tape->recent.len = (tape->count - tape->spilled) * tape->size;
}

static bool
fetch_block(struct tape *tape)
{
	size_t len = MIN(tape->spilled - tape->read, BLOCK_RECORDS) * tape->size;
	struct buf *block = &tape->block;

	block->len = tape->block_read = 0;
	if (!buf_room(block, len) ||
	    !spool_read(tape->fd, block->data, len, tape->read * tape->size, block->diag))
		return false;
	block->len = len;
	return true;
}

const void *
tape_next(struct tape *tape)
{
	if (tape->read == tape->count || tape->recent.diag->stopped)
		return NULL;
	if (tape->read >= tape->spilled)
		return tape->recent.data + (tape->read++ - tape->spilled) * tape->size;
	if (tape->block_read == tape->block.len && !fetch_block(tape))
		return NULL;
	tape->read++;
	tape->block_read += tape->size;
	return tape->block.data + tape->block_read - tape->size;
}
