#include "store/paged_file.h"

#include <stdlib.h>

#define SLOTS (sizeof(struct page_set) / sizeof(struct cached_page))
#define SET_SIZE (SLOTS * PAGED_FILE_PAGE)
#define MOST_SET_BITS 15

/* The kernel takes this many pages at once in half the time that it takes them one by one. */
#define CLUSTER 8

struct paged_file
paged_file_new(enum budget_share share, struct diag *diag)
{
	return (struct paged_file){
	    .claim = claim_new(share, diag), .sets = buf_new(diag), .cluster = buf_new(diag)};
}

bool
paged_file_start(struct paged_file *file)
{
	size_t granted = claim_resize(&file->claim, 0, SET_SIZE << MOST_SET_BITS);

	file->set_bits = 0;
	while (2 * SET_SIZE << file->set_bits <= granted)
		file->set_bits++;
	claim_resize(&file->claim, SET_SIZE << file->set_bits, 0);
	return BUF_SLOT(&file->sets, struct page_set, (1U << file->set_bits) - 1) != NULL;
}

void
paged_file_free(struct paged_file *file)
{
	BUF_EACH (struct cached_page, page, &file->sets)
		free(page->bytes);
	BUFS_FREE(&file->sets, &file->cluster);
	scratch_free(&file->file);
	claim_free(&file->claim);
	file->size = 0;
	file->latest = NULL;
}

/* NULL unless the page is in memory, and has changed there. */
static struct cached_page *
find_changed(struct paged_file *file, uint64_t number)
{
	struct page_set *set = paged_file_set(file, number);

	for (size_t i = 0; i < SLOTS; i++) {
		if (set->slots[i].changed && set->slots[i].number == number)
			return &set->slots[i];
	}
	return NULL;
}

/* Writes a changed page, with those next to it in its cluster. */
static bool
write_back(struct paged_file *file, uint64_t number)
{
	uint64_t first = number;
	struct cached_page *page;

	while (first % CLUSTER && find_changed(file, first - 1))
		first--;
	file->cluster.len = 0;
	for (uint64_t next = first;
	     next / CLUSTER == first / CLUSTER && (page = find_changed(file, next)); next++) {
		buf_add(&file->cluster, (struct str){page->bytes, PAGED_FILE_PAGE});
		page->changed = false;
	}
	return scratch_write(
	    &file->file, buf_str(&file->cluster), first * PAGED_FILE_PAGE, file->sets.diag);
}

static bool
replace_page(struct paged_file *file, struct cached_page *page, uint64_t number)
{
	struct diag *diag = file->sets.diag;
	uint64_t offset = number * PAGED_FILE_PAGE;

	if (!page->bytes && !(page->bytes = allocate(diag, PAGED_FILE_PAGE)))
		return false;
	if (page->changed && !write_back(file, page->number))
		return false;
	page->number = UINT64_MAX;
	if (offset < scratch_size(&file->file) &&
	    !scratch_read(&file->file, page->bytes, PAGED_FILE_PAGE, offset, diag))
		return false;
	page->number = number;
	return true;
}

bool
paged_file_load(struct paged_file *file, struct page_set *set, uint64_t number)
{
	size_t i = 0;

	while (i < SLOTS - 1 && set->slots[i].bytes && set->slots[i].number != number)
		i++;

	struct cached_page page = set->slots[i];
	memmove(set->slots + 1, set->slots, i * sizeof page);
	set->slots[0] = page;
	return (page.bytes && page.number == number) || replace_page(file, set->slots, number);
}

/* A compiler that knew this bound would copy with `rep movs`, which is slow to start. */
static NOINLINE size_t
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
