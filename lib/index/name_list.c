#include "index/name_list.h"

#define MOST_KNOWN_SIZE (8 * MIB)
#define OVERHEAD_OF_A_NAME 24

struct name_page {
	page_place place;
	uint32_t first, count;
};

struct name_writer
name_writer_new(struct page_writer *pages, struct diag *diag)
{
	return (struct name_writer){
	    pages, interner_new(diag), .page = buf_new(diag), .contents = buf_new(diag)};
}

void
name_writer_free(struct name_writer *writer)
{
	interner_free(&writer->known);
	BUFS_FREE(&writer->page, &writer->contents);
}

static void
end_page(struct name_writer *writer)
{
	page_add(&writer->contents, writer->in_page);
	page_add(&writer->contents, page_write(writer->pages, &writer->page));
	writer->in_page = 0;
}

static NOINLINE void
add_new(struct name_writer *writer, struct text name)
{
	size_t count = interner_count(&writer->known);

	page_add_text(&writer->page, name);
	writer->in_page++;
	if (writer->page.len >= USUAL_PAGE_SIZE)
		end_page(writer);
	if (writer->forgotten + count >= MOST_NAMES)
		diag_fail(writer->page.diag, "an index can hold at most %u names", MOST_NAMES);
	if (writer->known.bytes.len + count * OVERHEAD_OF_A_NAME > MOST_KNOWN_SIZE) {
		writer->forgotten += (uint32_t)count;
		interner_free(&writer->known);
	}
}

uint32_t
name_writer_add(struct name_writer *writer, struct text name)
{
	uint32_t count = interner_count(&writer->known);
	uint32_t known = interner_add(&writer->known, text_str(name));
	uint32_t number = (writer->forgotten + known) % MOST_NAMES;

	if (known == count)
		add_new(writer, name);
	return number;
}

page_place
name_writer_finish(struct name_writer *writer)
{
	if (writer->in_page)
		end_page(writer);
	return page_write(writer->pages, &writer->contents);
}

struct name_list
name_list_open(struct page_reader *pages, page_place place)
{
	struct name_list list = {pages, buf_new(pages->frame.diag)};
	struct page contents = page_read(pages, place);

	for (struct name_page page = {0}; page_has_more(&contents);) {
		page_place before = page.place;

		page.first += page.count;
		page.count = (uint32_t)page_number(&contents, MOST_NAMES - page.first);
		page.place = page_number(&contents, place);
		if (page_expect(&contents, page.place > before))
			BUF_PUSH(&list.contents, page);
	}
	page_check(pages, place, &contents);
	return list;
}

void
name_list_free(struct name_list *list)
{
	buf_free(&list->contents);
}

struct text
name_list_at(const struct name_list *list, uint32_t number)
{
	const struct name_page *pages = BUF_ITEMS(&list->contents, struct name_page);
	size_t low = 0;
	size_t high = BUF_COUNT(&list->contents, struct name_page);

	if (!high)
		return TEXT("");
	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		*(pages[middle].first <= number ? &low : &high) = middle;
	}

	struct page page = page_read(list->pages, pages[low].place);
	for (uint32_t at = pages[low].first; at < number && !page.is_wrong; at++)
		page_bytes(&page);

	struct text name = page_text(&page);
	page_check(list->pages, pages[low].place, &page);
	return name;
}

bool
name_list_mark(const struct name_list *list, name_test *test, void *context, struct buf *marks)
{
	bool has_passed = false;

	marks->len = 0;
	BUF_EACH (const struct name_page, names, &list->contents) {
		struct page page = page_read(list->pages, names->place);

		for (uint32_t i = 0; i < names->count && !page.is_wrong; i++) {
			bool passes = test(context, page_text(&page));

			BUF_PUSH(marks, passes);
			has_passed |= passes;
		}
		if (!page_check(list->pages, names->place, &page))
			break;
	}
	return has_passed;
}
