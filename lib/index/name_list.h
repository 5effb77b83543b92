/*
 * Names by number, in pages. The writer remembers only so many, so that its memory is bounded; a
 * name that it has forgotten gets a second number.
 */
#ifndef INDEX_NAME_LIST_H
#define INDEX_NAME_LIST_H

#include "base/interner.h"
#include "index/pages.h"

#define MOST_NAMES (1U << 28)

struct name_writer {
	struct page_writer *pages;
	struct interner known;
	uint32_t forgotten; /* the number of the first that is known */
	uint32_t in_page;
	struct buf page, contents;
};

struct name_writer name_writer_new(struct page_writer *pages, struct diag *diag);
void name_writer_free(struct name_writer *writer);

/* A number below MOST_NAMES. */
uint32_t name_writer_add(struct name_writer *writer, struct text name);

/* The page from which a list is opened. */
page_place name_writer_finish(struct name_writer *writer);

struct name_list {
	struct page_reader *pages;
	struct buf contents;
};

/* Damage goes to the reader, and the names that it hides are empty. */
struct name_list name_list_open(struct page_reader *pages, page_place place);
void name_list_free(struct name_list *list);

/* It lasts until another page is read. */
struct text name_list_at(const struct name_list *list, uint32_t number);

typedef bool name_test(void *context, struct text name);

/* Makes `marks` an array of bool by number, and returns whether any name passed. */
bool name_list_mark(
    const struct name_list *list, name_test *test, void *context, struct buf *marks);

#endif
