/*
 * An array of records of one size that is written, and then read once in order. Only its last few
 * megabytes are in memory; the rest are in a scratch file.
 */
#ifndef IO_TAPE_H
#define IO_TAPE_H

#include "base/buf.h"
#include "base/limits.h"

#define TAPE_MEMORY (2 * MIB)

struct tape {
	size_t size; /* of a record */
	uint64_t count;
	uint64_t spilled; /* the records before this are in the file */
	int fd;
	struct buf recent;

	uint64_t read; /* records given out */
	struct buf block; /* the last ones fetched from the file */
	size_t block_read;
};

struct tape tape_new(size_t size, struct diag *diag);

/* Leaves the tape empty and usable. */
void tape_free(struct tape *tape);

void tape_spill(struct tape *tape);

/* `size` is the tape's own; as a constant, it makes the copy a few moves. */
static inline void
tape_add(struct tape *tape, const void *record, size_t size)
{
	if (tape->recent.len >= TAPE_MEMORY)
		tape_spill(tape);

	char *to = buf_room(&tape->recent, size);
	if (to) {
		buf_commit(&tape->recent, put_bytes(to, record, size));
		tape->count++;
	}
}

#define TAPE_ADD(tape, record) tape_add(tape, &(record), sizeof(record))

/* Replaces a record. That costs a system call if it is not a recent one. */
void tape_set(struct tape *tape, uint64_t index, const void *record);

/* Drops the records from this index on. */
void tape_shorten(struct tape *tape, uint64_t count);

/* The next record, which lasts until the next call. NULL at the end, or once the run has failed. */
MUST_USE const void *tape_next(struct tape *tape);

#endif
