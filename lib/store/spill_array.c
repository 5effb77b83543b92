#include "store/spill_array.h"

#define BLOCK_RECORDS 4096

struct spill_array
spill_array_new(size_t size, struct diag *diag)
{
	return (struct spill_array){.size = size, .recent = buf_new(diag), .block = buf_new(diag)};
}

void
spill_array_free(struct spill_array *array)
{
	scratch_free(&array->file);
	buf_free(&array->recent);
	buf_free(&array->block);
	*array = spill_array_new(array->size, array->recent.diag);
}

static void
write_at(struct spill_array *array, uint64_t index, struct str records)
{
	scratch_write(&array->file, records, index * array->size, array->recent.diag);
}

void
spill_array_spill(struct spill_array *array)
{
	write_at(array, array->spilled, buf_str(&array->recent));
	array->spilled = array->count;
	array->recent.len = 0;
}

void
spill_array_set(struct spill_array *array, uint64_t index, const void *record)
{
	if (index < array->spilled)
		write_at(array, index, (struct str){record, array->size});
	else if (index < array->count)
		memcpy(array->recent.data + (index - array->spilled) * array->size, record,
		    array->size);
}

void
spill_array_shorten(struct spill_array *array, uint64_t count)
{
	array->count = MIN(array->count, count);
	array->spilled = MIN(array->spilled, count);
	array->recent.len = (size_t)(array->count - array->spilled) * array->size;
}

static bool
fetch_block(struct spill_array *array)
{
	size_t len = (size_t)MIN(array->spilled - array->read, BLOCK_RECORDS) * array->size;
	struct buf *block = &array->block;

	block->len = array->block_read = 0;
	if (!buf_room(block, len) ||
	    !scratch_read(&array->file, block->data, len, array->read * array->size, block->diag))
		return false;
	block->len = len;
	return true;
}

const void *
spill_array_next(struct spill_array *array)
{
	if (array->read == array->count || array->recent.diag->stopped)
		return NULL;
	if (array->read >= array->spilled)
		return array->recent.data + (array->read++ - array->spilled) * array->size;
	if (array->block_read == array->block.len && !fetch_block(array))
		return NULL;
	array->read++;
	array->block_read += array->size;
	return array->block.data + array->block_read - array->size;
}
