/* What a log says of each output, and which of the outputs its last build made. */
#ifndef FORMAT_NINJA_LOG_H
#define FORMAT_NINJA_LOG_H

#include "base/table.h"

/* The last line about one output. */
struct ninja_output {
	int64_t start, end; /* in ms since its build began */
	int64_t stamp; /* a time of day, in ms; 0 for none */
	uint64_t command; /* a hash */
	uint64_t number; /* among the entries of the log, from 1 */
};

struct ninja_log {
	struct table outputs; /* by path */
	uint64_t version;
	uint64_t entries;
	uint64_t last_break; /* no entry up to this one is of one build with all that follow it */
	uint64_t last_repeat; /* the last entry whose output had an earlier one */
	uint64_t descents; /* entries that end sooner than the one before */
	int64_t last_end;
	bool stamps_seconds;
};

/* `output` lacks only its number, and has its stamp in the log's own unit. */
void ninja_log_add(struct ninja_log *log, struct str path, struct ninja_output output);

/* Makes `build` an array of pointers to the outputs of the last build, in no order. */
void ninja_log_last_build(const struct ninja_log *log, struct buf *build);

#endif
