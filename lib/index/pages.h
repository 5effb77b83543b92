/*
 * Pages: runs of bytes that are written once, and then read one at a time from anywhere. Each is
 * known by its place, and a later page has a greater one. Small pages are compressed together.
 */
#ifndef INDEX_PAGES_H
#define INDEX_PAGES_H

#include "index/page.h"
#include "io/source.h"
#include "store/spool.h"

/* What a page should have before another is begun, if they are read one at a time. */
#define USUAL_PAGE_SIZE (4 * KIB)

/* 0 for none. */
typedef uint64_t page_place;

struct page_writer {
	struct codec *codec;
	struct buf plain, frame;
	struct spool frames;
};

/* Call page_writer_free() whatever comes of it. */
struct page_writer page_writer_new(struct diag *diag);
void page_writer_free(struct page_writer *writer);

/* Adds the contents of a buf as a page, and empties it. */
page_place page_write(struct page_writer *writer, struct buf *page);

/* Ends adding, and writes all the pages. */
void page_writer_give_out(struct page_writer *writer, struct output *out);

/* Where the pages of one writer lie in a file. */
struct page_range {
	uint64_t start, end;
};

#define PAGES_CACHED 61

struct page_reader {
	struct source *file;
	struct page_range range;
	struct codec *codec;
	struct buf frame;
	uint64_t damage; /* the offset of the first that was found, or 0 */
	struct cached_pages {
		uint64_t offset;
		struct buf plain;
	} cache[PAGES_CACHED];
};

/* The file is borrowed. Call page_reader_free() whatever comes of it. */
void page_reader_open(
    struct page_reader *reader, struct source *file, struct page_range range, struct diag *diag);
void page_reader_free(struct page_reader *reader);

/* It has slack, and lasts until the next call. A page that is damaged is empty and wrong. */
struct page page_read(struct page_reader *reader, page_place place);

/* Call this when done with a page. Whether it was sound; if not, the reader notes the damage. */
bool page_check(struct page_reader *reader, page_place place, const struct page *page);

#endif
