/* evinfo's one screen. It makes evstat's sums, and shows the first rows of several. */
#ifndef REPORT_INFO_INFO_H
#define REPORT_INFO_INFO_H

#include "format/format.h"

/* What only the program knows of its input. */
struct info_input {
	const char *path; /* of the first file; NULL for a pipe */
	size_t file_count;
	uint64_t size;

	/* For the shell, each word after a blank: what comes before a program, and after it. */
	struct str runner, operands;
	size_t width;
	bool keeps_messages; /* for standard error, although the screen tells of them */
};

struct findings;

/* *format is that of the files once they are read, or NULL. NULL with the run failed. */
MUST_USE struct findings *findings_open(const struct format *const *format, struct diag *diag);
void findings_close(struct findings *findings);

/* A sink that fills them in, by its end. */
MUST_USE struct ev_sink *info_survey_open(struct findings *findings);

/* Call this between files that go to one sink. */
void findings_end_file(struct findings *findings);

void info_write(
    const struct findings *findings, const struct info_input *input, struct output *out);

#endif
