/*
 * replay TARGET FILE        runs a fuzz target on a file
 * replay TARGET FILE cuts   runs it on every prefix, and prints the lengths that pass for whole
 */
#include "fuzz/targets.h"

int
main(int argc, char **argv)
{
	static struct diag diag = {.program = "replay", .fd = STDERR_FILENO};
	ev_decoder *decode = argc > 2 ? find_target(argv[1]) : NULL;
	struct buf bytes = buf_new(&diag);
	struct source file;
	char *room;

	CHECK(decode && source_open(&file, argv[2], &diag));
	while (bytes.len < file.size && (room = buf_room(&bytes, file.size)))
		bytes.len += source_read(&file, room, file.size, &diag);
	source_close(&file);
	run_target(decode, buf_str(&bytes));
	for (size_t len = 0; argc > 3 && len < bytes.len; len++) {
		if (run_target(decode, (struct str){bytes.data, len}) == STATUS_OK)
			printf("%zu\n", len);
	}
	buf_free(&bytes);
	return 0;
}
