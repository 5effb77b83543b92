/* The regular expressions with which a profile says what frames to drop, and which to keep. */
#ifndef FORMAT_PPROF_FRAME_FILTER_H
#define FORMAT_PPROF_FRAME_FILTER_H

#include <regex.h>

#include "ev/text.h"

struct frame_filter {
	regex_t drop, keep;
	bool has_keep;
	struct buf bytes, name;
};

/*
 * Both are in RE2's syntax, and `keep` may be empty. False, with a warning and nothing to close, if
 * one is wrong, has no equal in POSIX, or could keep regcomp() busy for very long.
 */
MUST_USE bool frame_filter_open(
    struct frame_filter *filter, struct text drop, struct text keep, struct diag *diag);
void frame_filter_close(struct frame_filter *filter);

bool frame_filter_drops(struct frame_filter *filter, struct text function);

#endif
