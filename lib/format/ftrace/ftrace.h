/* The text of Linux's ftrace, and of Android's atrace and systrace. See ftrace2ev(1). */
#ifndef FORMAT_FTRACE_FTRACE_H
#define FORMAT_FTRACE_FTRACE_H

#include "ev/ev.h"
#include "ev/reader_options.h"

format_probe ftrace_probe;
ev_decoder ftrace_decode;

/* The same decoder, for text that arrives in pieces. */
struct ftrace_feed;

/* The input is only for its diag and its position. NULL with the run failed. */
MUST_USE struct ftrace_feed *ftrace_feed_open(
    const struct reader_options *options, struct input *in, struct ev_sink *sink);

/* A piece may end anywhere, and needs no slack. */
void ftrace_feed_add(struct ftrace_feed *feed, struct str piece);

/* Gives the sink what it has not had, without ending it, and frees the feed. NULL is ignored. */
void ftrace_feed_finish(struct ftrace_feed *feed);

#endif
