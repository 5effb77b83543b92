/* From the lines of a log to its events. */
#ifndef FORMAT_STRACE_CALLS_H
#define FORMAT_STRACE_CALLS_H

#include "format/strace/frames.h"
#include "format/strace/lengths.h"
#include "format/strace/threads.h"

struct calls {
	struct threads threads;
	struct call_lengths lengths;
	struct frames frames;
	struct diag *diag;
	struct buf fields, scratch;
	uint64_t count;

	/* The caller keeps these two. */
	ev_time now; /* of the line in hand */
	bool is_coarse; /* the times are whole seconds, so two of them give no length */

	bool has_lengths; /* from -T */
	uint32_t executing; /* a thread whose execve() goes on under the id of its process, or 0 */
};

/* *calls must be zeroed. `tid` is as for threads_init(). */
void calls_init(struct calls *calls, uint32_t tid, struct ev_sink *sink, struct diag *diag);

/* Gives the calls that have not ended, and all else that is held. */
void calls_close(struct calls *calls);

/* Only a line about a call needs an ending. */
void calls_take(
    struct calls *calls, const struct strace_line *line, const struct strace_ending *ending);

/* For a line that has only the end of a call. False unless the line before was unfinished. */
bool calls_take_ending(struct calls *calls, struct strace_ending ending);

#endif
