#include "io/paged_file.h"

#include <stdlib.h>

struct paged_file
paged_file_new(size_t budget, struct diag *diag)
{
	size_t slot_count = 1;

	while (2 * slot_count * PAGED_FILE_PAGE <= budget)
		slot_count *= 2;
	return (struct paged_file){.slots = buf_new(diag), .slot_mask = slot_count - 1};
}

void
paged_file_free(struct paged_file *file)
{
	for (size_t i = 0; i < BUF_COUNT(&file->slots, struct cached_page); i++)
		free(BUF_ITEMS(&file->slots, struct cached_page)[i].bytes);
	buf_free(&file->slots);
	scratch_free(&file->file);
}

struct cached_page *
paged_file_load(struct paged_file *file, uint64_t number)
{
	struct diag *diag = file->slots.diag;
	struct cached_page *page =
	    BUF_SLOT(&file->slots, struct cached_page, number & file->slot_mask);
	uint64_t offset = number * PAGED_FILE_PAGE;

	if (!page || (!page->bytes && !(page->bytes = allocate(diag, PAGED_FILE_PAGE))))
		return NULL;
	if (page->changed &&
	    !scratch_write(&file->file, (struct str){page->bytes, PAGED_FILE_PAGE},
		page->number * PAGED_FILE_PAGE, diag))
		return NULL;
	page->changed = false;
	page->number = UINT64_MAX;
	if (offset < scratch_size(&file->file) &&
	    !scratch_read(&file->file, page->bytes, PAGED_FILE_PAGE, offset, diag))
		return NULL;
	page->number = number;
	return page;
}

static size_t
within_page(uint64_t offset, size_t len)
{
	return MIN(len, PAGED_FILE_PAGE - offset % PAGED_FILE_PAGE);
}

struct extent
paged_file_append(struct paged_file *file, struct str bytes)
{
	struct extent extent = {file->size, (uint32_t)bytes.len};

	for (char *to; bytes.len && (to = paged_file_at(file, file->size, true));) {
		size_t len = within_page(file->size, bytes.len);

		memcpy(to, bytes.ptr, len);
		bytes = str_after(bytes, len);
		file->size += len;
	}
	return extent;
}

void
paged_file_read(struct paged_file *file, struct extent extent, struct buf *to)
{
	for (const char *from; extent.len && (from = paged_file_at(file, extent.offset, false));) {
		size_t len = within_page(extent.offset, extent.len);

		buf_add(to, (struct str){from, len});
		extent.offset += len;
		extent.len -= (uint32_t)len;
	}
}
