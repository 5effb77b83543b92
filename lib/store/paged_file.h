/*
 * Bytes that are written and read at any offset, of which only a share of the budget are in memory.
 * The rest are in a scratch file. It is quick while each use is near an earlier one.
 */
#ifndef STORE_PAGED_FILE_H
#define STORE_PAGED_FILE_H

#include "base/buf.h"
#include "run/budget.h"
#include "store/scratch.h"

#define PAGED_FILE_PAGE (8 * KIB)

struct cached_page {
	char *bytes; /* NULL until the slot is first used */
	uint64_t number;
	bool changed;
};

/* The slots that a page can be in, the most recently used first. */
struct page_set {
	struct cached_page slots[8];
};

struct paged_file {
	uint64_t size; /* the owner may lower it */
	struct claim claim;
	struct scratch file;
	struct buf sets; /* empty until the first use */
	struct buf cluster; /* pages on their way to the file */
	struct cached_page *latest; /* used; NULL until the first use */
	int set_bits;
};

struct paged_file paged_file_new(enum budget_share share, struct diag *diag);

/* Leaves it empty and usable. */
void paged_file_free(struct paged_file *file);

/* Grows the file, and returns the offset of the new bytes. Write them before reading them. */
static inline uint64_t
paged_file_extend(struct paged_file *file, uint64_t len)
{
	return (file->size += len) - len;
}

/* Pages that lie a power of two apart are often used in turn, so they must not share a set. */
static inline struct page_set *
paged_file_set(struct paged_file *file, uint64_t number)
{
	uint64_t shift = (number >> file->set_bits) * 0x9e3779b97f4a7c15 >> 40;

	return BUF_ITEMS(&file->sets, struct page_set) +
	    ((number + shift) & ((1U << file->set_bits) - 1));
}

MUST_USE bool paged_file_start(struct paged_file *file);

/* Brings a page to the front of its set. */
MUST_USE bool paged_file_load(struct paged_file *file, struct page_set *set, uint64_t number);

/* The bytes from an offset to its page's end, until the next call. NULL with the run failed. */
MUST_USE static inline char *
paged_file_at(struct paged_file *file, uint64_t offset, bool will_change)
{
	uint64_t number = offset / PAGED_FILE_PAGE;
	struct cached_page *page = file->latest;

	if (!page || page->number != number) {
		if (!file->sets.len && !paged_file_start(file))
			return NULL;

		struct page_set *set = paged_file_set(file, number);
		page = set->slots;
		file->latest = NULL;
		if ((!page->bytes || page->number != number) && !paged_file_load(file, set, number))
			return NULL;
		file->latest = page;
	}
	page->changed |= will_change;
	return page->bytes + offset % PAGED_FILE_PAGE;
}

/* The file as an array, of a type whose size is a power of two. As paged_file_at(). */
#define PAGED_COUNT(file, type) ((file)->size / sizeof(type))
#define PAGED_ITEM(file, type, index) \
	((const type *)paged_file_at(file, (index) * sizeof(type), false))
#define PAGED_NEW(file, type) \
	((type *)paged_file_at(file, paged_file_extend(file, sizeof(type)), true))

/* Where some bytes are in a paged file. */
struct extent {
	uint64_t offset;
	uint32_t len;
} __attribute__((packed));

struct extent paged_file_append(struct paged_file *file, struct str bytes);

/* Appends the bytes to `to`. */
void paged_file_read(struct paged_file *file, struct extent extent, struct buf *to);

#endif
