/*
 * replay TARGET FILE        runs a fuzz target on a file
 * replay TARGET FILE cuts   runs it on every prefix, and prints the lengths that pass for whole
 */
#include "cli/input_file.h"
#include "fuzz/targets.h"

int
main(int argc, char **argv)
{
	static struct diag diag = {.program = "replay", .host = &process_host};
	struct input in;

	CHECK(argc > 2 && input_file_open(&in, argv[2], &diag));

	/* As stored, so that compression is cut too. */
	struct buf bytes = buf_new(&diag);
	size_t size = input_size(&in);
	char *room = buf_room(&bytes, size);
	CHECK(room && in.source->read(in.source, room, size, 0, &diag) == size);
	bytes.len = size;
	input_close(&in);
	run_target(argv[1], buf_str(&bytes));
	for (size_t len = 0; argc > 3 && len < bytes.len; len++) {
		if (run_target(argv[1], (struct str){bytes.data, len}) == STATUS_OK)
			printf("%zu\n", len);
	}
	buf_free(&bytes);
	return 0;
}
