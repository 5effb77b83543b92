/* A file or a pipe as a source. */
#ifndef CLI_INPUT_FILE_H
#define CLI_INPUT_FILE_H

#include "io/input.h"
#include "io/output.h"

struct input_file {
	struct source source;
	int fd;
	bool owns_fd, has_ended;
	uint64_t start; /* of the part of a seekable file that is ours */
	struct output *flush_before_wait; /* so that a live capture shows at once */
	const char *progress_name; /* NULL for no progress line */
	_Atomic double progress_due;
};

/* Ends the progress line of a source that is such a file. */
static inline void
input_file_hush(struct source *source)
{
	((struct input_file *)source)->progress_name = NULL;
}

/* NULL with errno set, and an owned descriptor closed. */
MUST_USE struct input_file *input_file_of(int fd, bool owns_fd);

/*
 * Opens an input on a path, or on standard input for NULL or "-". The file is the input's, and is
 * NULL with the run failed. Call input_close() whatever the result.
 */
MUST_USE struct input_file *input_file_open(struct input *in, const char *path, struct diag *diag);

#endif
