/*
 * An array of records of one size that is written, and then read once in order. Only its last few
 * megabytes are in memory; the rest are in a scratch file.
 */
#ifndef STORE_SPILL_ARRAY_H
#define STORE_SPILL_ARRAY_H

#include "base/buf.h"
#include "base/limits.h"
#include "io/scratch.h"

#define SPILL_ARRAY_MEMORY (2 * MIB)

struct spill_array {
	size_t size; /* of a record */
	uint64_t count;
	uint64_t spilled; /* the records before this are in the file */
	struct scratch file;
	struct buf recent;

	uint64_t read; /* records given out */
	struct buf block; /* the last ones fetched from the file */
	size_t block_read;
};

struct spill_array spill_array_new(size_t size, struct diag *diag);

/* Leaves the array empty and usable. */
void spill_array_free(struct spill_array *array);

void spill_array_spill(struct spill_array *array);

/* `size` is the array's own; as a constant, it makes the copy a few moves. */
static inline void
spill_array_add(struct spill_array *array, const void *record, size_t size)
{
	if (array->recent.len >= SPILL_ARRAY_MEMORY)
		spill_array_spill(array);

	char *to = buf_room(&array->recent, size);
	if (to) {
		buf_commit(&array->recent, put_bytes(to, record, size));
		array->count++;
	}
}

#define SPILL_ARRAY_ADD(array, record) spill_array_add(array, &(record), sizeof(record))

/* A record to change in place, or NULL if it is not in memory. */
static inline void *
spill_array_recent(struct spill_array *array, uint64_t index)
{
	return index >= array->spilled && index < array->count
	    ? array->recent.data + (size_t)(index - array->spilled) * array->size
	    : NULL;
}

/* Replaces a record. That costs a system call if it is not a recent one. */
void spill_array_set(struct spill_array *array, uint64_t index, const void *record);

/* Drops the records from this index on. */
void spill_array_shorten(struct spill_array *array, uint64_t count);

/* The next record, which lasts until the next call. NULL at the end, or once the run has failed. */
MUST_USE const void *spill_array_next(struct spill_array *array);

#endif
