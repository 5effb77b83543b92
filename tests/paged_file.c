/* A paged file holds what an array would, in whatever order its pages are changed. */
#include "store/paged_file.h"

#include "support/check.h"

#define PAGES 100
#define SIZE (PAGES * PAGED_FILE_PAGE)

static void
check_changes(uint64_t seed, size_t budget, struct diag *diag)
{
	struct paged_file file = paged_file_new(SHARE_SMALL, diag);
	struct buf array = buf_new(diag), read = buf_new(diag);
	uint64_t offset = 0;

	process_host.budget->size = 32 * budget;
	while (array.len < SIZE)
		buf_add_byte(&array, (char)random_word(&seed));

	struct extent all = paged_file_append(&file, buf_str(&array));
	for (int use = 0; use < 5000; use++) {
		bool will_change = random_below(&seed, 4);

		/* Mostly near the last use, so that neighbours are in memory together. */
		offset += random_below(&seed, random_below(&seed, 10) ? 2 * PAGED_FILE_PAGE : SIZE);
		offset %= SIZE;

		char *byte = paged_file_at(&file, offset, will_change);
		CHECK(byte && *byte == array.data[offset]);
		if (will_change)
			*byte = array.data[offset] = (char)random_word(&seed);
	}
	paged_file_read(&file, all, &read);
	CHECK(str_equal(buf_str(&read), buf_str(&array)) && diag->status == STATUS_OK);
	paged_file_free(&file);
	CHECK(!process_host.budget->claimed);
	buf_free(&array);
	buf_free(&read);
}

int
main(void)
{
	static struct diag diag = {.program = "paged_file", .host = &process_host};

	for (size_t pages = 8; pages < 2 * PAGES; pages *= 2)
		check_changes(pages, pages * PAGED_FILE_PAGE, &diag);
	return 0;
}
