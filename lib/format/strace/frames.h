/* The stack that -k gives after a call has returned. It becomes a sample. */
#ifndef FORMAT_STRACE_FRAMES_H
#define FORMAT_STRACE_FRAMES_H

#include "ev/sample.h"
#include "format/strace/threads.h"

struct frames {
	struct thread *thread; /* NULL unless a call has just returned */
	ev_time start;
	int64_t length;
	struct buf names; /* with newlines between them, from the call's own outward */
	bool has_any;
	struct ev_stack stack;
};

struct frames frames_new(struct diag *diag);
void frames_free(struct frames *frames);

static inline void
frames_expect(
    struct frames *frames, struct thread *thread, struct text call, ev_time start, int64_t length)
{
	frames->thread = thread;
	frames->start = start;
	frames->length = length;
	text_keep(&frames->names, call);
}

/* Takes a line of -k, less its mark. False if none is expected. */
bool frames_add(struct frames *frames, struct str line);

/* The sample weighs the call's length if the log has lengths, and else 1. */
void frames_put(struct frames *frames, struct threads *threads, bool has_lengths);

/* Before any other line, and before the thread ends. */
static inline void
frames_end(struct frames *frames, struct threads *threads, bool has_lengths)
{
	if (frames->has_any)
		frames_put(frames, threads, has_lengths);
	frames->thread = NULL;
}

#endif
