/*
 * Bytes that are written and read at any offset, of which only a budget's worth are in memory. The
 * rest are in a scratch file. It is quick while each use is near an earlier one.
 */
#ifndef IO_PAGED_FILE_H
#define IO_PAGED_FILE_H

#include "base/buf.h"
#include "base/limits.h"
#include "io/scratch.h"

#define PAGED_FILE_PAGE (8 * KIB)

struct cached_page {
	char *bytes; /* NULL until the slot is first used */
	uint64_t number;
	bool changed;
};

struct paged_file {
	uint64_t size;
	struct scratch file;
	struct buf slots; /* of cached_page. A page has only one that it can be in */
	size_t slot_mask;
};

struct paged_file paged_file_new(size_t budget, struct diag *diag);
void paged_file_free(struct paged_file *file);

/* Grows the file, and returns the offset of the new bytes. Write them before reading them. */
static inline uint64_t
paged_file_extend(struct paged_file *file, uint64_t len)
{
	return (file->size += len) - len;
}

MUST_USE struct cached_page *paged_file_load(struct paged_file *file, uint64_t number);

/* The bytes from an offset to the end of its page, until the next call. NULL with the run failed.
 */
MUST_USE static inline char *
paged_file_at(struct paged_file *file, uint64_t offset, bool will_change)
{
	uint64_t number = offset / PAGED_FILE_PAGE;
	struct cached_page *page =
	    BUF_SLOT(&file->slots, struct cached_page, number & file->slot_mask);

	if (!page || !page->bytes || page->number != number)
		page = paged_file_load(file, number);
	if (!page)
		return NULL;
	page->changed |= will_change;
	return page->bytes + offset % PAGED_FILE_PAGE;
}

/* Where some bytes are in a paged file. */
struct extent {
	uint64_t offset;
	uint32_t len;
} __attribute__((packed));

struct extent paged_file_append(struct paged_file *file, struct str bytes);

/* Appends the bytes to `to`. */
void paged_file_read(struct paged_file *file, struct extent extent, struct buf *to);

#endif
