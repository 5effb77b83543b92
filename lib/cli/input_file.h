/* A file or a pipe as a source. */
#ifndef CLI_INPUT_FILE_H
#define CLI_INPUT_FILE_H

#include "io/input.h"
#include "io/output.h"

struct member;

struct input_file {
	struct source source;
	int fd;
	bool owns_fd, has_ended;
	struct source *store; /* read in place of the descriptor, if not NULL */
	uint64_t start; /* of the part of a seekable file that is ours */
	bool is_member; /* of an archive, so other bytes follow that part */
	_Atomic uint64_t given; /* bytes, by all reads */

	struct buf kept; /* the start of a pipe, which is read again */
	const char *kept_for; /* its path, while it is being kept */
	struct input_file *next_kept;

	struct output *flush_before_wait; /* so that a live capture shows at once */
	const char *progress_name; /* NULL for no progress line */
	_Atomic double progress_due;
};

/* From a second after that time. */
void input_file_show_progress(struct input_file *file, const char *program, double start_time);

/* Ends the progress line of a source that is such a file. */
static inline void
input_file_hush(struct source *source)
{
	((struct input_file *)source)->progress_name = NULL;
}

/* NULL with errno set, and an owned descriptor closed. */
MUST_USE struct input_file *input_file_of(int fd, bool owns_fd);

/* NULL with errno set. */
MUST_USE struct input_file *input_file_of_member(const struct member *member);

/*
 * For a look at a pipe of which nothing has been read. When it is closed it stays open, and the
 * next input on that path starts with the same bytes. The path and the diag must last until then.
 */
void input_file_keep(struct input_file *file, const char *path, struct diag *diag);

/*
 * Opens an input on a path, or on standard input for NULL or "-". The file is the input's, and is
 * NULL with the run failed. Call input_close() whatever the result.
 */
MUST_USE struct input_file *input_file_open(struct input *in, const char *path, struct diag *diag);

#endif
