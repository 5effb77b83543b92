/* The bytes of a file or a pipe, as stored. Decoders use input.h, which is built on this. */
#ifndef IO_SOURCE_H
#define IO_SOURCE_H

#include "base/diag.h"

struct output;

struct source {
	int fd;
	bool owns_fd;
	bool seekable;
	uint64_t start, size; /* of the part of a seekable file that is ours */
	uint64_t offset; /* from start */
	struct output *flush_before_wait; /* so that a live capture shows at once */
	double progress_due; /* 0 for no progress line */
};

/* Standard input for NULL. False with the run failed. */
MUST_USE bool source_open(struct source *source, const char *path, struct diag *diag);

/* As many bytes as are ready, and at least one. 0 at the end, and after an error. */
MUST_USE size_t source_read(struct source *source, char *to, size_t room, struct diag *diag);

void source_close(struct source *source);

#endif
